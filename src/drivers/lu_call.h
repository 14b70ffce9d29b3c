/* The arguments of getrf, getrs or gesv: factor A, solve for B, or both. */
#ifndef DLU_DRIVERS_LU_CALL_H
#define DLU_DRIVERS_LU_CALL_H

#include "base/failure.h"
#include "base/matrix.h"

#include <inttypes.h>

typedef enum operand { OPERAND_A, OPERAND_IPIV, OPERAND_B, OPERAND_INFO, OPERAND_COUNT } operand;

typedef struct lu_call {
    bool factors, solves;
    dlu_trans trans;
    matrix operands[OPERAND_COUNT]; /* B and info are empty when absent */
    memory_kind kinds[OPERAND_COUNT];
} lu_call;

static inline const char *operand_name(const lu_call *call, operand o)
{
    const char *const names[OPERAND_COUNT] = {call->solves && !call->factors ? "LU" : "A", "ipiv", "B",
                                              "info"};
    return names[o];
}

/* Turns an info other than 0, of factors with n rows, into a failure. */
static inline void report_info(failure *f, int32_t info, int64_t n)
{
    if (info > 0) fail(f, DLU_SINGULAR, "U(%" PRId32 ", %" PRId32 ") is zero", info, info);
    if (info < 0) fail(f, DLU_BAD_ARGUMENT, "ipiv holds a pivot outside 1..%" PRId64, n);
}

#endif
