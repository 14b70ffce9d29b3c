#ifndef DLU_LAPACK_SERVE_H
#define DLU_LAPACK_SERVE_H

#include "own_lapack.h"

/* Has libdlu or the program's own LAPACK do the call, or else says that it failed. */
void serve(const request *r, own_lapack own);

#endif
