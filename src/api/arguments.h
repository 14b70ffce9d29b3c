/* The checks of a routine's arguments. Each returns false, with the cause in the failure, if it refuses. */
#ifndef DLU_API_ARGUMENTS_H
#define DLU_API_ARGUMENTS_H

#include "drivers/lu_call.h"
#include "runtime/context.h"

/* Spans past this are mistakes, and below it no sum of a few sizes can overflow. */
static const int64_t LARGEST_SPAN_BYTES = INT64_C(1) << 56;

typedef struct argument {
    const char *name;
    int64_t value;
} argument;
#define NAMED(x) ((argument){#x, x})

bool open_with_options(context *c, dlu_handle *handle, const dlu_options *options, const char *routine_name);
bool check_trans(failure *f, dlu_trans trans);
bool read_shape(failure *f, matrix *A, dlu_layout layout, dlu_type type, const void *data, argument rows,
                argument cols, argument ld);
bool check_address(failure *f, const char *name, matrix A);
bool check_apart(failure *f, const char *name, matrix A, const char *other_name, matrix other);

/* The last needs A to be set. */
bool set_matrix(const context *c, lu_call *call, operand o, dlu_type type, const void *data, argument rows,
                argument cols, argument ld);
bool set_pivots_and_info(const context *c, lu_call *call, const int32_t *ipiv, int32_t *info);

#endif
