/* Stands in for the files that call NVIDIA's libraries, in a build without CUDA. */
#include "batched/batch.h"
#include "contender.h"

const machine *open_gpu(void) { return NULL; }
usage gpu_usage(void) { return (usage){0}; }

const contender cusolver_contender = {.library = CUSOLVER}, cusolver_x_contender = {.library = CUSOLVER};
const contender cusolver_mixed_contender = {.library = CUSOLVER_MIXED};
const batch_contender batched_cublas = {0};
