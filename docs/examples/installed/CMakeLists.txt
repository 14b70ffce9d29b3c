# A project of its own, which uses an installed libdlu.
cmake_minimum_required(VERSION 3.22)
project(solve LANGUAGES C)

find_package(dlu 0.1 REQUIRED)
add_executable(solve ../solve.c)
target_link_libraries(solve PRIVATE dlu::dlu)

if(TARGET dlu::fortran)
  enable_language(Fortran)
  add_executable(solve_fortran ../solve.f90)
  target_link_libraries(solve_fortran PRIVATE dlu::fortran)
endif()
