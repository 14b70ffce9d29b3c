/* gpu.h for a build without CUDA. gpu_begin always refuses, so nothing after it is ever called. */
#include "gpu.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

struct gpu {
    failure *failure;
};

static bool refuse(failure *f) { return fail(f, DLU_NO_GPU, "this libdlu was built without CUDA"); }

gpu *gpu_create(int device, failure *f)
{
    if (device != DLU_CURRENT_DEVICE) {
        refuse(f);
        return NULL;
    }
    gpu *g = malloc(sizeof *g);
    if (g)
        g->failure = f;
    else
        fail(f, DLU_NO_MEMORY, "no host memory for a handle");
    return g;
}

void gpu_destroy(gpu *g) { free(g); }
memory_kind gpu_memory_kind(gpu *g, const void *pointer) { return PAGEABLE; }
void gpu_drain(gpu *g) {}
int64_t gpu_pinned_bytes(gpu *g, const void *pointer) { return 0; }
uint64_t gpu_allocation_id(gpu *g, const void *pointer) { return 0; }
bool gpu_has_blas(gpu *g) { return refuse(g->failure); }
bool gpu_begin(gpu *g, struct CUstream_st *stream) { return refuse(g->failure); }

void gpu_end(gpu *g) {}
bool gpu_start_blas(gpu *g) { return false; }
uint64_t gpu_context_id(const gpu *g) { return 0; }
bool gpu_refuses_to_emulate(const gpu *g) { return false; }
bool gpu_has_emulated(const gpu *g) { return false; }
device_profile gpu_profile(const gpu *g) { return (device_profile){0}; }
bool gpu_is_capturing(const gpu *g) { return false; }
bool gpu_has_earlier_work(const gpu *g) { return false; }
size_t gpu_free_bytes(gpu *g) { return 0; }
void *gpu_allocate(gpu *g, memory_kind kind, size_t bytes) { return NULL; }
void gpu_free(gpu *g, memory_kind kind, void *memory) {}
void gpu_wait(gpu *g, stream_id waiter, stream_id other) {}
void gpu_finish(gpu *g, stream_id id) {}
void gpu_copy(gpu *g, stream_id id, matrix to, matrix from) {}
void gpu_change_layout(gpu *g, stream_id id, matrix to, matrix from) {}
void gpu_transpose(gpu_stream s, matrix A) {}
void gpu_factor_leaf(gpu_stream s, matrix A, pivots p) {}
void gpu_laswp(gpu_stream s, matrix A, pivots p) {}
void gpu_permute_rows(gpu_stream s, matrix B, pivots p, direction d) {}
void gpu_trsm(gpu_stream s, triangle T, matrix B) {}
void gpu_gemm(gpu_stream s, matrix C, matrix A, matrix B) {}
void gpu_find_info(gpu_stream s, matrix LU, pivots p, int32_t *info, int32_t *copy) {}
void gpu_copy_batched(gpu_stream s, batch to, batch from) {}
void gpu_send_list(gpu_stream s, char **to, char *const *from, int64_t count) {}
void gpu_getrf_batched(gpu_stream s, batch A, batch_pivots p, batch_info out) {}
void gpu_laswp_batched(gpu_stream s, batch A, batch_pivots p) {}
void gpu_trsm_batched(gpu_stream s, batch L, batch B) {}
void gpu_gemm_batched(gpu_stream s, batch C, batch A, batch B, char **lists) {}
void gpu_getrs_batched(gpu_stream s, dlu_trans trans, batch LU, batch_pivots p, batch B, batch_info out) {}
void gpu_measure(gpu *g, extent *columns, scaled S) {}
void gpu_convert(gpu *g, matrix to, conversion how, scaled from) {}
void gpu_convert_each(gpu *g, const assignment *list, int count) {}
void gpu_gather_rows(gpu *g, matrix to, matrix from, const int32_t *rows) {}
void gpu_subtract_with_sizes(gpu *g, matrix R, matrix W, scaled S, matrix Y, bool is_precise) {}
void gpu_assess(gpu *g, assessment out, matrix R, matrix W, matrix Y, const margin *margins) {}
void gpu_orthogonalize(gpu *g, matrix V, matrix Q, int64_t rows) {}
void gpu_overwrite(gpu *g, matrix A, blank pattern) {}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
