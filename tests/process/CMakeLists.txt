# libdlu in processes that hold other libraries. program.c says what the steps of a test mean.
find_package(Threads REQUIRED)
include_directories(.. ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
add_compile_definitions(_GNU_SOURCE)

add_library(process_report OBJECT ../support/report.c)
add_library(solves SHARED solves.c)
target_link_libraries(solves PRIVATE process_report dlu m)
add_library(other_openblas SHARED other_openblas.c)
set(other $<TARGET_FILE:other_openblas>)

add_library(process_steps OBJECT program.c)
target_compile_definitions(process_steps PRIVATE SOLVES="$<TARGET_FILE:solves>")
target_compile_options(process_steps PRIVATE -fno-pic)
set_target_properties(process_steps PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# The arguments are its link line, in order.
function(add_program name)
  add_executable(process_${name})
  target_link_libraries(process_${name} PRIVATE process_steps process_report -no-pie -Wl,--no-as-needed ${ARGN}
                                                ${CMAKE_DL_LIBS})
  set_target_properties(process_${name} PROPERTIES ENABLE_EXPORTS ON)
  add_dependencies(process_${name} solves other_openblas)
  set(${name} $<TARGET_FILE:process_${name}> PARENT_SCOPE)
endfunction()

function(add_case name)
  add_test(NAME process_${name} COMMAND env OPENBLAS_NUM_THREADS=2 ${ARGN})
  set_tests_properties(process_${name} PROPERTIES TIMEOUT 120)
endfunction()

# .ci/sanitize also runs some of these.
add_program(bare)
set(same ${blas_file})
add_case(dlopen_alone ${bare} solve fork dlclose solve=sharing local=${same} own_xerbla_works)
add_case(dlopen_same_blas ${bare} global=${same} solve=sharing own_xerbla_works)
add_case(dlopen_other_before ${bare} global=${other} solve fork dlclose solve=sharing)
add_case(dlopen_other_after ${bare} solve global=${other} solve=sharing)
add_case(dlopen_other_then_same ${bare} global=${other} global=${same} solve fork dlclose solve=sharing)
add_case(dlopen_same_then_other ${bare} global=${same} global=${other} solve=sharing)
# With threads, the program's own copy would itself call the other library as they start.
add_case(dlopen_same_lazily_then_other OPENBLAS_NUM_THREADS=1 ${bare} lazy=${same} global=${other} solve)
add_case(one_thread OPENBLAS_NUM_THREADS=1 ${bare} solve local=${same} threads=1)

add_library(plugin_with_both SHARED own_blas.c)
target_link_libraries(plugin_with_both PRIVATE -Wl,--no-as-needed other_openblas ${same})
add_case(plugin_with_both ${bare} local=$<TARGET_FILE:plugin_with_both> solve)

add_program(own dlu)
target_sources(process_own PRIVATE own_blas.c)
add_case(own_blas ${own} solve)
add_case(own_blas_and_same ${own} global=${same} solve=sharing)

add_library(same_soname SHARED own_blas.c other_openblas.c)
set_target_properties(same_soname PROPERTIES OUTPUT_NAME openblas SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY same_soname)
add_case(same_soname LD_PRELOAD=$<TARGET_FILE:same_soname> ${bare} solve)

find_library(DLU_ILP64_BLAS openblas64)
if(DLU_ILP64_BLAS)
  set(ilp64 ${DLU_ILP64_BLAS})
  add_program(ilp64_first ${ilp64} dlu)
  add_program(ilp64_last dlu ${ilp64})
  add_program(ilp64_and_same ${ilp64} ${same} dlu)
  foreach(program ilp64_first ilp64_last ilp64_and_same)
    add_case(${program} ${${program}} own_ilp64_works solve fork own_ilp64_works)
  endforeach()
  add_case(ilp64_preloaded LD_PRELOAD=${ilp64} ${bare} solve own_ilp64_works)
  add_case(dlopen_ilp64_before ${bare} global=${ilp64} solve own_ilp64_works)
  add_case(dlopen_ilp64_after ${bare} solve global=${ilp64} solve=sharing own_ilp64_works)
else()
  skip(process_ilp64 "libopenblas64")
endif()

find_library(DLU_JEMALLOC libjemalloc.so.2)
if(DLU_JEMALLOC)
  add_case(jemalloc LD_PRELOAD=${DLU_JEMALLOC} ${bare} global=${other} solve fork)
else()
  skip(process_jemalloc "jemalloc")
endif()

foreach(python IN LISTS DLU_TEST_PYTHONS)
  list(FIND DLU_TEST_PYTHONS ${python} number)
  execute_process(COMMAND ${python} -c "import scipy" RESULT_VARIABLE lacks_scipy ERROR_QUIET)
  if(lacks_scipy)
    skip(process_python_${number} "SciPy in ${python}")
    continue()
  endif()
  set(script ${python} ${CMAKE_CURRENT_SOURCE_DIR}/beside_numpy.py $<TARGET_FILE:solves>)
  add_case(python_${number}_libdlu_first ${script} global solve scipy.linalg solve)
  add_case(python_${number}_libdlu_last ${script} numpy.linalg global scipy.linalg solve numpy.linalg)
endforeach()

# libdlu as if it had been built for a BLAS that is not here. A link then supplies one by its soname.
add_library(dlu_moved SHARED ${PROJECT_SOURCE_DIR}/src/cpu/blas.c ${PROJECT_SOURCE_DIR}/src/gpu/none.c)
target_compile_definitions(dlu_moved PRIVATE BLAS_PATH="/absent/libabsent.so.0" BLAS_SONAME="libabsent.so.0"
                                             BLAS_DEPENDENCIES="libm.so.6")
target_link_libraries(dlu_moved PRIVATE $<FILTER:$<TARGET_OBJECTS:dlu_core>,EXCLUDE,/cpu/blas\\.c>
                                        Threads::Threads m ${CMAKE_DL_LIBS})
add_dependencies(dlu_moved dlu_core)
add_executable(process_without_blas without_blas.c)
target_link_libraries(process_without_blas PRIVATE process_report dlu_moved)
add_case(without_blas $<TARGET_FILE:process_without_blas>)

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/moved)
file(CREATE_LINK ${same} ${CMAKE_CURRENT_BINARY_DIR}/moved/libabsent.so.0 SYMBOLIC)
add_case(moved_blas LD_LIBRARY_PATH=moved LD_PRELOAD=$<TARGET_FILE:dlu_moved> ${bare} solve)

add_executable(process_without_cublas without_cublas.c)
target_link_libraries(process_without_cublas PRIVATE process_report dlu ${CMAKE_DL_LIBS})
set_target_properties(process_without_cublas PROPERTIES ENABLE_EXPORTS ON) # its dlopen
add_case(without_cublas $<TARGET_FILE:process_without_cublas>)
add_case(without_cublas_on_gpu $<TARGET_FILE:process_without_cublas> gpu)
set_tests_properties(process_without_cublas_on_gpu PROPERTIES SKIP_RETURN_CODE 77)

add_executable(test_estimator estimator.c ${PROJECT_SOURCE_DIR}/src/cpu/lacn2.c)
target_link_libraries(test_estimator PRIVATE process_report reference_lapack m)
add_test(NAME estimator COMMAND test_estimator)
