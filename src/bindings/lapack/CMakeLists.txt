find_package(Threads REQUIRED)

add_library(dlu_lapack SHARED handles.c libdlu.c own_lapack.c request.c serve.c settings.c symbols.c)
add_library(dlu::lapack ALIAS dlu_lapack)
add_dependencies(dlu_lapack dlu)
target_include_directories(dlu_lapack PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(dlu_lapack PRIVATE _GNU_SOURCE DLU_SONAME="$<TARGET_SONAME_FILE_NAME:dlu>"
                                              BLAS_SONAME="${blas_soname}")
target_link_libraries(dlu_lapack PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(dlu_lapack PRIVATE LINKER:-z,nodelete) # exit still calls into it
# It finds libdlu beside itself, in the build tree too.
set_target_properties(dlu_lapack PROPERTIES EXPORT_NAME lapack SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/src
                      INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS dlu_lapack EXPORT dlu)
