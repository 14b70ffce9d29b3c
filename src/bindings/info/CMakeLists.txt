set(toolchain "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} and no CUDA")
if(DLU_HAS_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  string(REPLACE "no CUDA" "CUDA ${CMAKE_CUDA_COMPILER_VERSION}, for ${architectures}" toolchain ${toolchain})
endif()

add_executable(dlu-info info.c)
target_compile_definitions(dlu-info PRIVATE _GNU_SOURCE TOOLCHAIN="${toolchain}" BLAS_SONAME="${blas_soname}")
target_link_libraries(dlu-info PRIVATE dlu::dlu ${CMAKE_DL_LIBS} m)
file(RELATIVE_PATH libdir_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(dlu-info PROPERTIES INSTALL_RPATH $ORIGIN/${libdir_from_bin}
                                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS dlu-info)
