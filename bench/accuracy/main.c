/* Holds the factors that emulated arithmetic gives against those of native arithmetic. */
#include "backward_error.h"
#include "families.h"
#include "market.h"
#include "settings.h"
#include "util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_SIZE = 1 << 24 };
static const double ALLOWED_RATIO = 4;

typedef struct result {
    matrix LU;
    int32_t *ipiv;
    double seconds, error;
} result;

/* What all the matrices of one type and size share. */
typedef struct trial {
    dlu_handle *handle;
    const settings *settings;
    matrix A;
    result native, tested;
    void *device; /* NULL on the CPU */
    bool warm;
} trial;

static void require(const trial *t, dlu_status status)
{
    if (status != DLU_OK && status != DLU_SINGULAR) die("%s", dlu_last_error(t->handle));
}

static trial begin_trial(dlu_handle *handle, const settings *s, dlu_type type, int64_t n)
{
    if (n > LARGEST_SIZE) die("n = %lld is too large for a dense matrix", (long long)n);
    const int64_t bytes = n * n * element_bytes(type);
    trial t = {handle, s, .A = {resident_zeros((size_t)bytes), n, n, n, .type = type}};
    t.native =
        (result){packed_like(t.A, resident_zeros((size_t)bytes), 1), .ipiv = zeros(n, sizeof(int32_t))};
    t.tested =
        (result){packed_like(t.A, resident_zeros((size_t)bytes), 1), .ipiv = zeros(n, sizeof(int32_t))};
    if (s->options.mode != DLU_CPU) require(&t, dlu_malloc(handle, DLU_DEVICE_MEMORY, bytes, &t.device));
    return t;
}

static void end_trial(const trial *t)
{
    require(t, dlu_free(t->handle, t->device));
    free(t->A.data);
    free(t->native.LU.data);
    free(t->native.ipiv);
    free(t->tested.LU.data);
    free(t->tested.ipiv);
}

static void factor(const trial *t, dlu_arithmetic arithmetic, result *r)
{
    const int64_t n = t->A.rows;
    dlu_options options = t->settings->options;
    options.arithmetic = arithmetic;
    void *work = t->device ? t->device : r->LU.data;
    for (int runs = t->warm ? 1 : 2; runs > 0; runs--) {
        require(t, dlu_copy(t->handle, t->A.type, n, n, t->A.data, n, work, n, NULL));
        const double start = seconds_now();
        require(t, dlu_getrf(t->handle, t->A.type, n, n, work, n, r->ipiv, NULL, &options));
        r->seconds = seconds_now() - start;
    }
    if (t->device) require(t, dlu_copy(t->handle, t->A.type, n, n, work, n, r->LU.data, n, NULL));
}

typedef struct comparison {
    matrix A, B;
    bool *differs; /* for each share */
} comparison;

static void compare_columns(const void *job, int64_t share)
{
    const comparison *c = job;
    const size_t bytes = (size_t)(c->A.rows * element_bytes(c->A.type));
    for (int64_t j = share; j < c->A.cols && !c->differs[share]; j += SHARES)
        if (memcmp(element(c->A, 0, j), element(c->B, 0, j), bytes) != 0) c->differs[share] = true;
}

static bool are_identical(const result *a, const result *b)
{
    bool differs[SHARES] = {false};
    in_parallel(compare_columns, &(comparison){a->LU, b->LU, differs});
    return !memchr(differs, true, sizeof differs) &&
           memcmp(a->ipiv, b->ipiv, (size_t)a->LU.rows * sizeof *a->ipiv) == 0;
}

/* Why the errors are not acceptable, or NULL. Rounding explains n units, and a few times that if complex. */
static const char *fault_in(double native, double tested, int64_t n)
{
    if (!isnan(native) != !isnan(tested)) return "FAILED: only one has NaN or Inf";
    if (native > 4 * (double)(n + 2)) return "FAILED: native arithmetic is wrong";
    return tested > ALLOWED_RATIO * native ? "FAILED: less accurate" : NULL;
}

/* Prints a line about the matrix now in t->A, and returns whether it passed. */
static bool judge(trial *t, const char *name)
{
    result *native = &t->native, *tested = &t->tested;
    factor(t, DLU_NATIVE_ARITHMETIC, native);
    factor(t, t->settings->options.arithmetic, tested);
    t->warm = true;

    const bool identical = are_identical(native, tested);
    native->error = backward_error(t->A, native->LU, native->ipiv, t->settings->columns);
    tested->error =
        identical ? native->error : backward_error(t->A, tested->LU, tested->ipiv, t->settings->columns);
    const char *fault = fault_in(native->error, tested->error, t->A.rows);
    const char *verdict = isnan(native->error) ? "not judged: both have NaN or Inf" : "ok";
    printf("%-4s %-18s %6lld %9.2f %9.2f %7.2f %-6s %10.2f %10.2f  %s\n", type_name((int)t->A.type - DLU_F32),
           name, (long long)t->A.rows, native->error, tested->error,
           tested->error == 0 ? 0 : tested->error / native->error, identical ? "same" : "differ",
           1e3 * native->seconds, 1e3 * tested->seconds, fault ? fault : verdict);
    fflush(stdout);
    return !fault;
}

static bool judge_families(dlu_handle *handle, const settings *s, dlu_type type)
{
    bool passed = true;
    trial t = begin_trial(handle, s, type, s->n);
    for (int family = 0; family_name(family); family++) {
        if (!(s->families >> family & 1)) continue;
        generate(family, t.A);
        passed &= judge(&t, family_name(family));
    }
    end_trial(&t);
    return passed;
}

static bool judge_file(dlu_handle *handle, const settings *s, dlu_type type, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const market m = open_market(path);
    bool passed = true;
    if (m.field == COMPLEX && !is_complex(type)) {
        printf("%-4s %-18s skipped: it is complex\n", type_name((int)type - DLU_F32), name);
    } else {
        trial t = begin_trial(handle, s, type, m.n);
        read_market(m, t.A);
        passed = judge(&t, name);
        end_trial(&t);
    }
    close_market(m);
    return passed;
}

int main(int argc, char **argv)
{
    const settings s = read_settings(argc, argv);
    dlu_handle *handle = NULL;
    if (dlu_create(&handle, DLU_CURRENT_DEVICE) != DLU_OK) die("%s", dlu_last_error(NULL));

    puts("type matrix                  n    native    tested   ratio bits    native ms  tested ms");
    bool passed = true;
    for (int i = 0; type_name(i); i++) {
        if (!(s.types >> i & 1)) continue;
        const dlu_type type = (dlu_type)(DLU_F32 + i);
        if (s.families) passed &= judge_families(handle, &s, type);
        for (char **path = s.files; *path; path++) passed &= judge_file(handle, &s, type, *path);
    }
    dlu_destroy(handle);
    return !passed;
}
