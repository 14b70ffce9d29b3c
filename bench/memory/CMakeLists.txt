if(DLU_HAS_CUDA)
  add_executable(dlu_bench_memory main.c ../util.c)
  target_include_directories(dlu_bench_memory PRIVATE .. ../../src) # for the views
  target_compile_definitions(dlu_bench_memory PRIVATE _POSIX_C_SOURCE=200809L)
  target_link_libraries(dlu_bench_memory PRIVATE dlu::dlu CUDA::cudart_static Threads::Threads m)
endif()
