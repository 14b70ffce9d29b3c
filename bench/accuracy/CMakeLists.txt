find_package(Threads REQUIRED)
add_library(accuracy_measure OBJECT backward_error.c ../util.c)
target_include_directories(accuracy_measure PUBLIC .. ../../src) # for matrix.h's views only
target_compile_definitions(accuracy_measure PUBLIC _POSIX_C_SOURCE=200809L)
target_compile_options(accuracy_measure PRIVATE -ffp-contract=off) # compensated sums need every rounding
target_link_libraries(accuracy_measure PUBLIC dlu::dlu Threads::Threads m)

add_executable(dlu_accuracy families.c main.c market.c settings.c)
target_link_libraries(dlu_accuracy PRIVATE accuracy_measure)
add_test(NAME accuracy COMMAND dlu_accuracy --mode cpu --size 200 --arithmetic emulated)

add_executable(test_backward_error test_backward_error.c)
target_link_libraries(test_backward_error PRIVATE accuracy_measure)
add_test(NAME accuracy_measure COMMAND test_backward_error)
