/* C -= A B in double precision, from residues (moduli.h), in pieces that fit the stream's scratch. */
#include "device.h"
#include "tuning/emulation.h"

#include <math.h>

/* What the survey leaves at the start of the scratch. */
typedef struct survey {
    unevenness worst[2]; /* of A's lines, and of B's */
    float log_norms[];   /* of A's lines, then of B's */
} survey;

/* The host waits for it. Infinite if some line cannot be turned into integers. */
static double survey_lines(gpu_stream s, survey *found, matrix A, matrix B)
{
    const queue q = queue_of(s);
    unevenness worst[2] = {0};
    cudaError_t error = cudaMemsetAsync(found, 0, sizeof *found, q.stream);
    if (!error) error = launch_survey(q, A, found->log_norms, &found->worst[0]);
    if (!error) error = launch_survey(q, transposed(B), found->log_norms + A.rows, &found->worst[1]);
    if (!error) error = cudaMemcpyAsync(worst, found, sizeof worst, cudaMemcpyDeviceToHost, q.stream);
    if (!error) error = cudaStreamSynchronize(q.stream);
    cuda_ok(s.gpu, error, "surveying a product");
    /* Each part of C has terms in which one factor or both are of the better part. */
    return fmaxf(worst[0].of_better_part + worst[1].of_worse_part,
                 worst[0].of_worse_part + worst[1].of_better_part);
}

/* The fewest that are accurate enough, or 0. Even lines need 58 bits to match native sums of mixed signs. */
static int moduli_needed(dlu_type type, double extra_bits, int affordable)
{
    const double bits = 54 + fmax(extra_bits, 4);
    for (int count = MIN_MODULI; count <= affordable; count++)
        if (moduli_of(type, count)->bits >= bits) return count;
    return 0;
}

/* A matrix that is refused once is mostly refused throughout, so the surveys become rarer. */
static int guard(gpu_stream s, survey *found, matrix A, matrix B)
{
    gpu *g = s.gpu;
    if (g->unguarded > 0 && s.scratch->has_like_products) return g->unguarded--, 0;
    const int count = moduli_needed(A.type, survey_lines(s, found, A, B),
                                    max_moduli(g->profile, s.scratch->arithmetic, A.type));
    g->refusals = count ? 0 : g->refusals + 1;
    g->unguarded = products_unguarded(s.scratch->arithmetic, g->refusals);
    return count;
}

typedef struct plane_products {
    planes C, A, B;
    int count;
} plane_products;

static cublasStatus_t gemm_of_bytes(cublasHandle_t blas, const void *context)
{
    static const int32_t one = 1, zero = 0;
    const plane_products *p = context;
    const int64_t m = p->A.lines, n = p->B.lines, k = p->A.length;
    return cublas()->gemm_strided(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, p->A.data, CUDA_R_8I, k,
                                  m * k, p->B.data, CUDA_R_8I, k, n * k, &zero, p->C.data, CUDA_R_32I, m,
                                  m * n, p->count, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
}

static void multiply_planes(gpu_stream s, const moduli *m, plane_products p)
{
    if (p.C.tiled)
        cuda_ok(s.gpu,
                launch_multiply_planes(
                    queue_of(s), residue_tiling(s.gpu->profile, p.A.length, p.count * p.A.lines * p.B.lines),
                    m, p.count / m->count, p.C, p.A, p.B),
                "gemm");
    else
        call_blas(s, gemm_of_bytes, &p);
}

bool residue_gemm(gpu_stream s, matrix C, matrix A, matrix B)
{
    const int64_t survey_bytes =
        round_up((int64_t)sizeof(survey) + (C.rows + C.cols) * (int64_t)sizeof(float), 256);
    const int64_t scratch = (int64_t)s.scratch->operand_bytes - survey_bytes;
    survey *found = (survey *)s.scratch->operands;
    if (scratch <= 0) return false;
    const int count = guard(s, found, A, B);
    const int plane_count = count * (is_complex(C.type) ? 2 : 1);
    const bool tiled = s.gpu->profile.has_wgmma;
    const int64_t depth = round_up(A.cols, RESIDUE_DEPTH_STEP);
    const piece largest =
        count ? largest_piece(C, scratch / plane_count, depth, tiled ? 1 : sizeof(int32_t)) : (piece){0};
    if (largest.cols == 0) return false;

    const moduli *m = moduli_of(C.type, count);
    const queue q = queue_of(s);
    char *const a_at = (char *)found + survey_bytes, *const b_at = a_at + plane_count * largest.rows * depth;
    char *const c_at = b_at + plane_count * largest.cols * depth;
    for (int64_t i = 0; i < C.rows; i += largest.rows) {
        const matrix A1 = block(A, i, 0, imin(largest.rows, C.rows - i), A.cols);
        const planes a = {a_at, depth, round_up(A1.rows, RESIDUE_TILE), tiled};
        cuda_ok(s.gpu, launch_pack_residues(q, m, a, A1, found->log_norms + i), "gemm");
        for (int64_t j = 0; j < C.cols && !has_failed(s.gpu->failure); j += largest.cols) {
            const matrix B1 = block(B, 0, j, B.rows, imin(largest.cols, C.cols - j));
            const planes b = {b_at, depth, round_up(B1.cols, RESIDUE_TILE), tiled},
                         c = {c_at, a.lines, b.lines, tiled};
            const float *of_columns = found->log_norms + C.rows + j;
            cuda_ok(s.gpu, launch_pack_residues(q, m, b, transposed(B1), of_columns), "gemm");
            multiply_planes(s, m, (plane_products){c, a, b, plane_count});
            cuda_ok(s.gpu,
                    launch_combine_residues(q, m, block(C, i, j, A1.rows, B1.cols), c, found->log_norms + i,
                                            of_columns),
                    "gemm");
        }
    }
    return true;
}
