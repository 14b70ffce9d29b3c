# One suite over the public API, linked to three backends. Each program explains itself with --help.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Threads REQUIRED)

# These go into one program only: the first reach into the core or the simulator, and the second call CUDA or are
# only of use on a real GPU.
set(simulator_tests drivers/careful_faults.c runtime/faults.c runtime/place.c runtime/workspace.c gpu/aligned_gemm.c
                    cpu/copy.c tuning/device.c tuning/emulation.c base/moduli.c)
set(gpu_tests gpu/contexts.c gpu/huge.c gpu/stress.c kernels/launches.c)

file(GLOB suite_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     main.c support/*.c api/*.c drivers/*.c runtime/*.c lu/*.c gpu/*.c base/*.c)
list(REMOVE_ITEM suite_sources ${simulator_tests} ${gpu_tests})
add_library(suite OBJECT ${suite_sources})
target_include_directories(suite PUBLIC . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(suite PUBLIC _GNU_SOURCE)
target_link_libraries(suite PUBLIC PkgConfig::cmocka reference_lapack Threads::Threads m)

add_executable(test_cpu backends/cpu.c)
target_link_libraries(test_cpu PRIVATE suite dlu)
add_test(NAME cpu COMMAND test_cpu)

# The core as one object, whose own calls for memory and threads go to backends/simulated_host.c.
add_custom_command(OUTPUT wrapped_core.o DEPENDS dlu_core $<TARGET_OBJECTS:dlu_core> COMMAND_EXPAND_LISTS VERBATIM
                   COMMAND ${CMAKE_LINKER} -r -o wrapped_core.o $<TARGET_OBJECTS:dlu_core> --wrap=malloc
                           --wrap=calloc --wrap=free --wrap=pthread_create --wrap=pthread_join)
file(GLOB simulator_sources CONFIGURE_DEPENDS backends/simulated*.c simulator/*.c)
add_executable(test_simulator ${simulator_sources} ${simulator_tests} wrapped_core.o)
target_link_libraries(test_simulator PRIVATE suite ${CMAKE_DL_LIBS})
add_test(NAME simulated_h100 COMMAND test_simulator --device=h100)
# The other GPUs share the types, and each has random cases of its own.
add_test(NAME simulated_a100 COMMAND test_simulator --device=a100 --types=sz --seed=2000)
add_test(NAME simulated_b200 COMMAND test_simulator --device=b200 --types=dc --seed=3000)
add_test(NAME simulated_t4 COMMAND test_simulator --device=t4 --types=d --seed=4000)
add_test(NAME simulated_rtx4090 COMMAND test_simulator --device=rtx4090 --types=z --seed=5000)
add_test(NAME simulated_small_gpu COMMAND test_simulator --device=small --modes=native --seed=1000 small getrf/panels getrf/ties random)

if(DLU_HAS_CUDA)
  add_executable(test_gpu backends/cuda.c ${gpu_tests})
  target_link_libraries(test_gpu PRIVATE suite dlu CUDA::cublas CUDA::cudart_static ${CMAKE_DL_LIBS})
  # A build for older GPUs acts as one of them on any.
  set(from_ampere_on ${CMAKE_CUDA_ARCHITECTURES})
  list(FILTER from_ampere_on EXCLUDE REGEX "^7")
  target_compile_definitions(test_gpu PRIVATE IS_BUILT_FOR_AMPERE=$<BOOL:${from_ampere_on}>)
  add_test(NAME gpu COMMAND test_gpu)
  add_test(NAME gpu_huge COMMAND test_gpu huge)
  # Other software sets these, and cuBLAS heeds them.
  add_test(NAME gpu_lax_environment COMMAND test_gpu --modes=native getrf/squares getrs batched/largest_members)
  set_property(TEST gpu_lax_environment PROPERTY ENVIRONMENT NVIDIA_TF32_OVERRIDE=1 CUBLAS_EMULATION_STRATEGY=eager
               CUBLAS_EMULATE_SINGLE_PRECISION=1 CUBLAS_EMULATE_DOUBLE_PRECISION=1
               CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT=23)
  set_tests_properties(gpu gpu_huge gpu_lax_environment PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
endif()
