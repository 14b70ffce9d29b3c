/* The checks of a routine's arguments. Each returns false, with the cause in `f`, if it refuses. */
#ifndef DLU_API_ARGUMENTS_H
#define DLU_API_ARGUMENTS_H

#include "base/failure.h"
#include "drivers/call.h"

/* Spans past this are mistakes, and below it no sum of a few sizes can overflow. */
static const int64_t LARGEST_SPAN_BYTES = INT64_C(1) << 56;

typedef struct argument {
    const char *name;
    int64_t value;
} argument;
#define NAMED(x) ((argument){#x, x})

bool read_options(failure *f, dlu_options *o, const dlu_options *given);
bool check_trans(failure *f, dlu_trans trans);
bool read_shape(failure *f, matrix *A, dlu_layout layout, dlu_type type, const void *data, argument rows,
                argument cols, argument ld);
bool check_address(failure *f, const char *name, matrix A);
bool check_apart(failure *f, const char *name, matrix A, const char *other_name, matrix other);

/* These need the call's options to be read, and the last needs A to be set. */
bool set_matrix(failure *f, call *c, operand o, dlu_type type, const void *data, argument rows, argument cols,
                argument ld);
bool set_pivots_and_info(failure *f, call *c, const int32_t *ipiv, int32_t *info);

#endif
