#ifndef TESTS_SOLVES_H
#define TESTS_SOLVES_H

/* Solves systems on the CPU, in ways that reach every BLAS function that libdlu uses. Returns the number of
 * wrong results. */
__attribute__((visibility("default"))) int solve_systems(void);

#endif
