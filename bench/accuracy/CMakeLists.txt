add_library(accuracy_measures STATIC errors.c residual.c)
target_compile_options(accuracy_measures PRIVATE -ffp-contract=off) # compensated sums need every rounding
target_link_libraries(accuracy_measures PUBLIC contenders)

add_executable(dlu_accuracy families.c main.c market.c routines.c settings.c)
target_link_libraries(dlu_accuracy PRIVATE accuracy_measures)
add_test(NAME accuracy COMMAND dlu_accuracy --size 300 --seeds 2)

add_executable(test_errors test_errors.c)
target_link_libraries(test_errors PRIVATE accuracy_measures)
add_test(NAME accuracy_measures COMMAND test_errors)
