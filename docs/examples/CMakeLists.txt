function(add_example name)
  add_executable(dlu_${name} ${name}.c)
  target_link_libraries(dlu_${name} PRIVATE dlu::dlu ${ARGN})
  add_test(NAME example_${name} COMMAND dlu_${name})
endfunction()

add_example(demo m)
target_compile_definitions(dlu_demo PRIVATE _XOPEN_SOURCE=700)

add_example(solve)
set_tests_properties(example_solve PROPERTIES PASS_REGULAR_EXPRESSION "success: x = 1, y = 2\n")

if(DLU_HAS_CUDA)
  add_example(stream CUDA::cudart_static)
  set_tests_properties(example_stream PROPERTIES SKIP_RETURN_CODE 77 PASS_REGULAR_EXPRESSION "x = 1, 2, 3\n")
endif()

include(installed/checks.cmake)
