/* dlu-info: what libdlu finds on this machine, and whether each of its paths gives right answers there. */
#include <dlu.h>

#include <complex.h>
#include <dlfcn.h>
#include <float.h>
#include <limits.h>
#include <link.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FIND(library, function) find(library, #function, (void **)&(function))
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { DEFAULT_SIZE = 2048, MAX_SIZE = 65536, EXIT_USAGE = 2 };

typedef struct element_type {
    const char *name;
    dlu_type type;
    bool is_single, is_complex;
} element_type;

static const element_type TYPES[] = {{"float", DLU_F32, true, false},
                                     {"double", DLU_F64, false, false},
                                     {"complex float", DLU_COMPLEX_F32, true, true},
                                     {"complex double", DLU_COMPLEX_F64, false, true}};

typedef struct path {
    const char *name;
    dlu_mode mode;
    dlu_arithmetic arithmetic;
    bool is_careful;
} path;

static const path CPU_PATH = {"cpu", DLU_CPU, DLU_NATIVE_ARITHMETIC, false};
static const path GPU_PATHS[] = {{"native", DLU_NATIVE, DLU_NATIVE_ARITHMETIC, false},
                                 {"hybrid", DLU_HYBRID, DLU_NATIVE_ARITHMETIC, false},
                                 {"emulated", DLU_NATIVE, DLU_EMULATED_ARITHMETIC, false},
                                 {"dlu_solve", DLU_NATIVE, DLU_EMULATED_ARITHMETIC, true}};

/* Each array has room for the widest type. */
typedef struct trial {
    int64_t n;
    void *A, *x;
    int32_t *ipiv;
    int right, wrong;
} trial;

/* Of the matrix [A b], computed anew whenever it is needed. Doubles get more bits than a float holds. */
static double complex entry(element_type t, int64_t i, int64_t j)
{
    uint64_t bits = ((uint64_t)i << 32) + (uint64_t)j + 1;
    for (int round = 0; round < 3; round++) bits = (bits ^ (bits >> 31)) * 0x9E3779B97F4A7C15U;
    const double re = (int32_t)(bits >> 32) / 2147483647.0, im = (int32_t)bits / 2147483647.0;
    const double complex z = t.is_complex ? re + im * I : re;
    return t.is_single ? (float complex)z : z;
}

static void store(element_type t, void *array, int64_t k, double complex z)
{
    switch (t.type) {
    case DLU_F32: ((float *)array)[k] = (float)creal(z); break;
    case DLU_F64: ((double *)array)[k] = creal(z); break;
    case DLU_COMPLEX_F32: ((float complex *)array)[k] = (float complex)z; break;
    case DLU_COMPLEX_F64: ((double complex *)array)[k] = z; break;
    }
}

static double complex load(element_type t, const void *array, int64_t k)
{
    if (t.is_complex)
        return t.is_single ? ((const float complex *)array)[k] : ((const double complex *)array)[k];
    return t.is_single ? ((const float *)array)[k] : ((const double *)array)[k];
}

static double magnitude(double complex z) { return fabs(creal(z)) + fabs(cimag(z)); }

/* The largest |b - A x| / (|A| |x| + |b|) of any row, in units of the type's epsilon. */
static double backward_error(const trial *s, element_type t)
{
    double worst = 0;
    for (int64_t i = 0; i < s->n; i++) {
        double complex residual = entry(t, i, s->n);
        double scale = magnitude(residual);
        for (int64_t j = 0; j < s->n; j++) {
            const double complex term = entry(t, i, j) * load(t, s->x, j);
            residual -= term;
            scale += magnitude(term);
        }
        const double error = magnitude(residual) / scale;
        if (isnan(error) || error > worst) worst = error;
    }
    return worst / (t.is_single ? FLT_EPSILON : DBL_EPSILON);
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static dlu_status solve(dlu_handle *handle, const trial *s, path p, element_type t, double *time_taken)
{
    const int64_t n = s->n;
    for (int64_t j = 0; j < n; j++) {
        store(t, s->x, j, entry(t, j, n));
        for (int64_t i = 0; i < n; i++) store(t, s->A, i + j * n, entry(t, i, j));
    }
    const dlu_options *options = DLU_WITH(.mode = p.mode, .arithmetic = p.arithmetic);
    const double start = milliseconds();
    const dlu_status status =
        p.is_careful ? dlu_solve(handle, t.type, DLU_NO_TRANS, n, 1, s->A, n, s->x, n, s->x, n, NULL, options)
                     : dlu_gesv(handle, t.type, n, 1, s->A, n, s->ipiv, s->x, n, NULL, options);
    *time_taken = milliseconds() - start;
    return status;
}

/* A line for each type. Returns false if there is no GPU, which the other paths need not repeat. */
static bool try_path(dlu_handle *handle, trial *s, path p)
{
    for (const element_type *t = TYPES; t < TYPES + COUNT(TYPES); t++) {
        printf("  %-10s %-15s", p.name, t->name);
        double first = 0, second = 0;
        dlu_status status = solve(handle, s, p, *t, &first);
        if (status == DLU_OK || status == DLU_INACCURATE) status = solve(handle, s, p, *t, &second);

        /* A large random matrix may be too ill-conditioned for floats, which leaves its residual small. */
        if (status == DLU_OK || status == DLU_INACCURATE) {
            const double error = backward_error(s, *t);
            const bool is_right = error <= 16 + (double)s->n / 8; /* about ten times the usual */
            printf("%9.1f ms (first %7.1f), error %5.3g eps: %s\n", second, first, error,
                   is_right ? "ok" : "WRONG");
            ++*(is_right ? &s->right : &s->wrong);
            continue;
        }
        const bool is_missing = status == DLU_NO_GPU || status == DLU_UNSUPPORTED || status == DLU_NO_MEMORY;
        printf("%s: %s\n", is_missing ? "missing" : "FAILED", dlu_last_error(handle));
        s->wrong += !is_missing;
        if (status == DLU_NO_GPU) return false;
    }
    return true;
}

static void try_device(trial *s, int device, const path *paths, size_t count)
{
    dlu_handle *handle = NULL;
    if (dlu_create(&handle, device) != DLU_OK) printf("  missing: %s\n", dlu_last_error(NULL));
    for (size_t k = 0; handle && k < count && try_path(handle, s, paths[k]);) k++;
    dlu_destroy(handle);
}

/* ISO C has no cast from dlsym's result to a function pointer. */
static bool find(void *library, const char *name, void **function)
{
    *function = dlsym(library, name);
    return *function;
}

/* Returns how many there are. The functions are declared here, so that no CUDA is needed to build or start.
 */
static int print_gpus(void)
{
    enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };
    int (*cuInit)(unsigned flags), (*cuDriverGetVersion)(int *version), (*cuDeviceGetCount)(int *count);
    int (*cuDeviceGet)(int *device, int ordinal), (*cuDeviceGetName)(char *name, int length, int device);
    int (*cuDeviceGetAttribute)(int *value, int attribute, int device);
    int (*cuDeviceTotalMem_v2)(size_t * bytes, int device), (*cuGetErrorString)(int error, const char **text);
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver || !FIND(driver, cuInit) || !FIND(driver, cuDriverGetVersion) ||
        !FIND(driver, cuDeviceGetCount) || !FIND(driver, cuDeviceGet) || !FIND(driver, cuDeviceGetName) ||
        !FIND(driver, cuDeviceGetAttribute) || !FIND(driver, cuDeviceTotalMem_v2) ||
        !FIND(driver, cuGetErrorString)) {
        printf("Driver: none (%s)\n", dlerror());
        return 0;
    }

    int version = 0, count = 0;
    cuDriverGetVersion(&version);
    printf("Driver: for CUDA %d.%d\n", version / 1000, version % 1000 / 10);
    int error = cuInit(0);
    if (!error) error = cuDeviceGetCount(&count);
    for (int k = 0; k < count; k++) {
        char name[256] = "";
        int device = 0, major = 0, minor = 0;
        size_t bytes = 0;
        cuDeviceGet(&device, k);
        cuDeviceGetName(name, sizeof name, device);
        cuDeviceGetAttribute(&major, CAPABILITY_MAJOR, device);
        cuDeviceGetAttribute(&minor, CAPABILITY_MINOR, device);
        cuDeviceTotalMem_v2(&bytes, device);
        printf("GPU %d: %s, compute capability %d.%d, %zu MiB\n", k, name, major, minor, bytes >> 20);
    }
    const char *reason = NULL;
    if (error) cuGetErrorString(error, &reason);
    if (error) printf("GPUs: none (error %d, %s)\n", error, reason ? reason : "unknown");
    return count;
}

static int print_if_named(struct dl_phdr_info *library, size_t size, void *prefix)
{
    (void)size;
    if (strncmp(basename(library->dlpi_name), prefix, strlen(prefix)) != 0) return 0;
    char file[PATH_MAX]; /* past its links, the name has the whole version */
    puts(realpath(library->dlpi_name, file) ? file : library->dlpi_name);
    return 1;
}

static void print_library(const char *name, char *prefix, const char *otherwise)
{
    printf("  %-10s ", name);
    if (!dl_iterate_phdr(print_if_named, prefix)) puts(otherwise);
}

int main(int argc, char **argv)
{
    char *rest = "";
    const int64_t n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_SIZE;
    if (argc > 2 || *rest || n < 1 || n > MAX_SIZE) {
        fprintf(
            stderr,
            "Usage: dlu-info [n]\n"
            "Prints the GPUs and libraries that libdlu finds, and solves and checks a system on each path.\n"
            "The system's size n is %d by default, and at most %d.\n",
            DEFAULT_SIZE, MAX_SIZE);
        return EXIT_USAGE;
    }
    setvbuf(stdout, NULL, _IONBF, 0); /* so that a crash or a hang shows where it was */
    printf("libdlu %s; this command was built with %s\n", dlu_version(), TOOLCHAIN);
    const int gpus = print_gpus();

    const size_t column = (size_t)n * sizeof(double complex);
    trial s = {.n = n, .A = malloc(column * (size_t)n), .x = malloc(column), .ipiv = malloc(column)};
    if (s.A && s.x && s.ipiv) {
        printf("\nA x = b with n = %d, from host memory, on the CPU\n", (int)n);
        try_device(&s, DLU_CURRENT_DEVICE, &CPU_PATH, 1);
        for (int k = 0; k == 0 || k < gpus; k++) { /* with none, libdlu gives its own reason */
            printf("On GPU %d\n", k);
            try_device(&s, k, GPU_PATHS, COUNT(GPU_PATHS));
        }
    } else {
        printf("\nThere is too little host memory for n = %d\n", (int)n);
    }
    free(s.A), free(s.x), free(s.ipiv);

    puts("\nLibraries");
    print_library("libdlu", "libdlu.so", "linked statically");
    print_library("BLAS", BLAS_SONAME, "not loaded");
    print_library("cuBLAS", "libcublas.so", "not loaded");
    print_library("driver", "libcuda.so", "not loaded");
    printf("\n%d right, %d wrong\n", s.right, s.wrong);
    return s.wrong || !s.right ? EXIT_FAILURE : EXIT_SUCCESS;
}
