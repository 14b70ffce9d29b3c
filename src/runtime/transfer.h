/* Copies between views of one shape and layout, in any memory. */
#ifndef DLU_RUNTIME_TRANSFER_H
#define DLU_RUNTIME_TRANSFER_H

#include "context.h"

/* B = A, as a call of its own. */
void run_copy(context *c, matrix B, matrix A);

/* In a call that has been placed. From the device it may still be queued when it returns. Nothing happens if
 * the two are the same. */
void transfer(const context *c, matrix to, matrix from);

/* The same, but on the host too it may still be queued. Returns whether it may be. */
bool start_transfer(const context *c, matrix to, matrix from);

#endif
