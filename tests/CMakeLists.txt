# One suite over the public API, linked to three backends. Each program explains itself with --help.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Threads REQUIRED)

add_library(suite OBJECT
  main.c
  cases/arguments.c cases/factor.c cases/host.c cases/known.c cases/memory.c cases/no_gpu.c cases/random.c cases/solve.c
  cases/streams.c cases/threads.c
  support/array.c support/entries.c support/problem.c support/report.c support/residual.c support/verify.c)
target_include_directories(suite PUBLIC . ../include ../src)
target_compile_definitions(suite PUBLIC _GNU_SOURCE)
target_link_libraries(suite PUBLIC PkgConfig::cmocka PkgConfig::cpu_blas Threads::Threads m)

add_executable(test_cpu backends/cpu.c)
target_link_libraries(test_cpu PRIVATE suite dlu)
add_test(NAME cpu COMMAND test_cpu)

add_executable(test_simulator backends/simulated.c cases/simulated.c
  simulator/device.c simulator/memory.c simulator/operations.c simulator/queues.c)
target_link_libraries(test_simulator PRIVATE suite dlu_core)
add_test(NAME simulated_h100 COMMAND test_simulator --device=h100)
add_test(NAME simulated_small_gpu COMMAND test_simulator --device=small --modes=native small factor/panels factor/ties random)

if(DLU_HAS_CUDA)
  add_executable(test_gpu backends/cuda.c cases/huge.c)
  target_link_libraries(test_gpu PRIVATE suite dlu CUDA::cublas CUDA::cudart_static)
  add_test(NAME gpu COMMAND test_gpu)
  add_test(NAME gpu_huge COMMAND test_gpu huge)
  set_tests_properties(gpu gpu_huge PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
endif()
