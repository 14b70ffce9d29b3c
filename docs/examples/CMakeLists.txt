function(add_example name)
  add_executable(dlu_${name} ${name}.c)
  target_link_libraries(dlu_${name} PRIVATE dlu::dlu ${ARGN})
  add_test(NAME example_${name} COMMAND dlu_${name})
endfunction()

add_example(demo m)
target_compile_definitions(dlu_demo PRIVATE _XOPEN_SOURCE=700)

add_example(solve)
set_tests_properties(example_solve PROPERTIES PASS_REGULAR_EXPRESSION "success: x = 1, y = 2\n")

add_example(careful)
set_tests_properties(example_careful PROPERTIES PASS_REGULAR_EXPRESSION
                     "^x = 1, y = 2 .*: .*rcond.*\nx = 1, y = 1 .*\nx = 2, y = 2 ")

if(DLU_HAS_CUDA)
  add_example(stream CUDA::cudart_static)
  set_tests_properties(example_stream PROPERTIES SKIP_RETURN_CODE 77 PASS_REGULAR_EXPRESSION "x = 1, 2, 3\n")
endif()

add_example(complex_types m)
set_target_properties(dlu_complex_types PROPERTIES C_STANDARD 99)

# CMake tells a source's language by its suffix.
function(add_complex_types_as suffix)
  configure_file(complex_types.c complex_types.${suffix} COPYONLY)
  add_executable(dlu_complex_types_${suffix} ${CMAKE_CURRENT_BINARY_DIR}/complex_types.${suffix})
  target_link_libraries(dlu_complex_types_${suffix} PRIVATE dlu::dlu)
  add_test(NAME example_complex_types_${suffix} COMMAND dlu_complex_types_${suffix})
endfunction()
if(CMAKE_CXX_COMPILER)
  add_complex_types_as(cpp)
endif()
if(DLU_HAS_CUDA)
  add_complex_types_as(cu)
endif()

if(TARGET dlu_fortran)
  add_executable(dlu_solve_fortran solve.f90)
  target_link_libraries(dlu_solve_fortran PRIVATE dlu::fortran)
  add_test(NAME example_fortran COMMAND dlu_solve_fortran)
  set_tests_properties(example_fortran PROPERTIES PASS_REGULAR_EXPRESSION "x = 1.0, y = 2.0\n")
endif()

if(TARGET dlu_lapack)
  add_executable(lapack_user lapack_user.c)
  target_link_libraries(lapack_user PRIVATE reference_lapack)
  add_test(NAME example_lapack COMMAND env DLU_LOG=1 LD_PRELOAD=$<TARGET_FILE:dlu_lapack> $<TARGET_FILE:lapack_user>)
  set_tests_properties(example_lapack PROPERTIES PASS_REGULAR_EXPRESSION "dlu: DGESV .*x = 1, y = 2\n")
endif()

foreach(scalar IN LISTS petsc_scalars)
  add_executable(petsc_user_${scalar} petsc_user.c)
  target_link_libraries(petsc_user_${scalar} PRIVATE PkgConfig::petsc_${scalar})
  add_test(NAME example_petsc_${scalar} COMMAND petsc_user_${scalar}
           -dll_append $<TARGET_FILE:dlu_petsc_${scalar}> -pc_type lu -pc_factor_mat_solver_type dlu -ksp_view)
  set_tests_properties(example_petsc_${scalar} PROPERTIES PASS_REGULAR_EXPRESSION "libdlu .*x = 1, y = 2\n")
endforeach()

include(installed/checks.cmake)
