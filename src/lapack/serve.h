#ifndef DLU_LAPACK_SERVE_H
#define DLU_LAPACK_SERVE_H

#include "request.h"

/* Returns LAPACK's info. */
int serve(request r);

#endif
