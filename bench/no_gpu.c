/* Stands in for gpu_machine.c and cusolver.c in a build without CUDA. */
#include "contender.h"

const machine *open_gpu(void) { return NULL; }

const contender cusolver_contender = {.library = CUSOLVER}, cusolver_x_contender = {.library = CUSOLVER};
const contender cusolver_mixed_contender = {.library = CUSOLVER_MIXED};
