/* Square Matrix Market files in coordinate form. Any other file ends the program with a message. */
#ifndef ACCURACY_MARKET_H
#define ACCURACY_MARKET_H

#include "base/matrix.h"

#include <stdio.h>

typedef struct market {
    const char *path;
    FILE *file;
    int64_t n, count;
    enum { PATTERN, REAL, COMPLEX } field; /* also how many numbers make a value */
    enum { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN } symmetry;
} market;

market open_market(const char *path);
void read_market(market m, double factor, matrix A); /* A is n x n and packed; repeated entries add up */
void close_market(market m);

#endif
