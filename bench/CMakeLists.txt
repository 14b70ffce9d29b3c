find_package(Threads REQUIRED)
# The libraries under test, and the machine that they run on.
add_library(contenders STATIC host_machine.c libdlu.c openblas.c util.c)
target_include_directories(contenders PUBLIC . ../src) # for matrix.h's views; libdlu is reached only by dlu.h
target_compile_definitions(contenders PUBLIC _POSIX_C_SOURCE=200809L)
target_link_libraries(contenders PUBLIC dlu::dlu PkgConfig::cpu_blas Threads::Threads m)

if(DLU_HAS_CUDA)
  target_sources(contenders PRIVATE cusolver.c gpu_machine.c)
  target_link_libraries(contenders PRIVATE CUDA::cublas CUDA::curand CUDA::cusolver CUDA::cudart_static)
else()
  target_sources(contenders PRIVATE no_gpu.c)
endif()

add_executable(dlu_bench main.c measure.c options.c probe.c report.c)
target_link_libraries(dlu_bench PRIVATE contenders)

add_executable(dlu_large_solve large_solve.c util.c)
target_compile_definitions(dlu_large_solve PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(dlu_large_solve PRIVATE dlu::dlu Threads::Threads m)
add_test(NAME large_solve COMMAND dlu_large_solve 300)
add_test(NAME large_solve_complex COMMAND dlu_large_solve 300z)

add_test(NAME bench COMMAND dlu_bench --routine getrf,getrs,gesv --type s,z --layout col,row --pad 1
                            --sizes 1,150,300x20,20x300 --trans N,T,C --nrhs 1,5 --pivoting on,off --budget 0)
add_test(NAME bench_careful COMMAND dlu_bench --routine solve,getri --type s,z --layout col,row --pad 1
                                    --matrix random,ill --sizes 1,random:3:2:200 --nrhs 1,5 --first-call)
