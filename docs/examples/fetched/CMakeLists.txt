# A project of its own, which fetches libdlu and builds it along with itself.
cmake_minimum_required(VERSION 3.22)
project(solve LANGUAGES C)

include(FetchContent)
FetchContent_Declare(dlu GIT_REPOSITORY ${DLU_URL} GIT_TAG ${DLU_TAG})
FetchContent_MakeAvailable(dlu)

add_executable(solve ../solve.c)
target_link_libraries(solve PRIVATE dlu::dlu)
