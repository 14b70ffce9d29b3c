if(DLU_HAS_CUDA)
  add_executable(dlu_bench_batched check.c contenders.c main.c ../gpu_machine.c ../util.c)
  target_include_directories(dlu_bench_batched PRIVATE .. ../../src) # for the views
  target_compile_definitions(dlu_bench_batched PRIVATE _POSIX_C_SOURCE=200809L)
  target_link_libraries(dlu_bench_batched PRIVATE dlu::dlu CUDA::cublas CUDA::curand CUDA::cusolver
                                                  CUDA::cudart_static Threads::Threads m)
endif()
