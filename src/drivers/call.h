/* A call whose arguments have passed their checks: factor A, solve for B, or both. */
#ifndef DLU_DRIVERS_CALL_H
#define DLU_DRIVERS_CALL_H

#include "base/failure.h"
#include "base/matrix.h"

typedef enum operand { OPERAND_A, OPERAND_IPIV, OPERAND_B, OPERAND_INFO, OPERAND_COUNT } operand;

typedef struct call {
    bool factors, solves;
    dlu_trans trans;
    matrix operands[OPERAND_COUNT]; /* B and info are empty when absent */
    dlu_options options;
} call;

static inline const char *operand_name(const call *c, operand o)
{
    const char *const names[OPERAND_COUNT] = {c->solves && !c->factors ? "LU" : "A", "ipiv", "B", "info"};
    return names[o];
}

/* Turns an info other than 0, of factors with n rows, into a failure. */
void report_info(failure *f, int32_t info, int64_t n);

/* Any failure is left in the handle. */
void run_call(dlu_handle *handle, const call *c);

#endif
