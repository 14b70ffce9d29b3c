find_package(Threads REQUIRED)
include_directories(. ${PROJECT_SOURCE_DIR}/src) # for matrix.h's views; libdlu is reached only by dlu.h
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

add_library(accuracy_measures STATIC accuracy/errors.c accuracy/residual.c util.c)
target_compile_options(accuracy_measures PRIVATE -ffp-contract=off) # compensated sums need every rounding
target_link_libraries(accuracy_measures PUBLIC dlu::dlu Threads::Threads m)

add_executable(dlu_bench main.c options.c table.c probe.c measure.c report.c host_machine.c libdlu.c openblas.c
                         routines.c large.c workspace.c batched/batched.c batched/libdlu.c
                         interfaces/interfaces.c interfaces/calls.c
                         accuracy/accuracy.c accuracy/families.c accuracy/market.c accuracy/tasks.c)
target_link_libraries(dlu_bench PRIVATE accuracy_measures reference_lapack ${CMAKE_DL_LIBS})
if(DLU_HAS_CUDA)
  target_sources(dlu_bench PRIVATE cusolver.c gpu_machine.c batched/cublas.c)
  target_link_libraries(dlu_bench PRIVATE CUDA::cublas CUDA::curand CUDA::cusolver CUDA::cudart_static)
else()
  target_sources(dlu_bench PRIVATE no_gpu.c)
endif()

# `dlu_bench interfaces` finds these by name, in the build tree or on LD_LIBRARY_PATH.
add_dependencies(dlu_bench dlu_lapack)
set_target_properties(dlu_bench PROPERTIES BUILD_RPATH "$ORIGIN;$<TARGET_FILE_DIR:dlu_lapack>")
if(TARGET dlu_fortran)
  add_library(dlu_bench_fortran MODULE interfaces/call_fortran.f90)
  target_link_libraries(dlu_bench_fortran PRIVATE dlu::fortran)
  add_dependencies(dlu_bench dlu_bench_fortran)
  set(fortran_module $<TARGET_FILE_NAME:dlu_bench_fortran>)
endif()
if(TARGET dlu_petsc_real)
  add_library(dlu_bench_petsc MODULE interfaces/call_petsc.c)
  target_compile_definitions(dlu_bench_petsc PRIVATE PLUGIN="$<TARGET_FILE_NAME:dlu_petsc_real>")
  target_link_libraries(dlu_bench_petsc PRIVATE PkgConfig::petsc_real ${CMAKE_DL_LIBS})
  set_target_properties(dlu_bench_petsc PROPERTIES C_VISIBILITY_PRESET default
                                                   BUILD_RPATH $<TARGET_FILE_DIR:dlu_petsc_real>)
  add_dependencies(dlu_bench_petsc dlu_petsc_real)
  add_dependencies(dlu_bench dlu_bench_petsc)
  set(petsc_module $<TARGET_FILE_NAME:dlu_bench_petsc>)
endif()
target_compile_definitions(dlu_bench PRIVATE DROP_IN="$<TARGET_SONAME_FILE_NAME:dlu_lapack>"
                                             FORTRAN_MODULE="${fortran_module}" PETSC_MODULE="${petsc_module}")

add_test(NAME bench COMMAND dlu_bench --routine getrf,getrs,gesv --type s,z --layout col,row --pad 1
                            --sizes 1,150,300x20,20x300 --trans N,T,C --nrhs 1,5 --pivoting on,off --budget 0)
add_test(NAME bench_careful COMMAND dlu_bench --routine solve,getri --type s,z --layout col,row --pad 1
                                    --matrix random,ill --sizes 1,random:3:2:200 --nrhs 1,5 --first-call)
add_test(NAME bench_large COMMAND dlu_bench large --type d,z --sizes 300)
add_test(NAME bench_batched COMMAND dlu_bench batched --type s,z --layout col,row --trans N,C --nrhs 1,3
                                    --batches 1x20,7x50,150x3 --peers cublas,loop)
add_test(NAME bench_workspace COMMAND dlu_bench workspace --sizes 100)
add_test(NAME bench_interfaces COMMAND dlu_bench interfaces --sizes 8,400 --repeats 1)
set_tests_properties(bench_interfaces PROPERTIES FAIL_REGULAR_EXPRESSION "is left out")

add_executable(test_errors accuracy/test_errors.c)
target_link_libraries(test_errors PRIVATE accuracy_measures)
add_test(NAME accuracy_measures COMMAND test_errors)
add_test(NAME accuracy_cpu_against_openblas COMMAND dlu_bench accuracy --mode cpu --peers openblas --sizes 300 --seeds 2)
add_test(NAME accuracy_gpu_against_cusolver COMMAND dlu_bench accuracy --mode native --peers cusolver --sizes 300 --seeds 2)
set_tests_properties(accuracy_gpu_against_cusolver PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
