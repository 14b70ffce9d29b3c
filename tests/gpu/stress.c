/* Long runs on a real GPU: one that is shared, one that is full, and handles that come and go. */
#include "support/scenario.h"
#include "support/suite.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <malloc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* In bursts, so that the other process meets both a busy GPU and an idle one. */
static void products(problem p)
{
    enum { N = 4096, BURST = 4 };
    const size_t bytes = sizeof(double) * N * N;
    double *A = needed(backend.allocate(DEVICE, bytes)), *C = needed(backend.allocate(DEVICE, bytes));
    const double one = 1, zero = 0, end = seconds_now() + effort.seconds;
    cublasHandle_t blas = NULL;
    (void)p;
    CHECK(cudaMemset(A, 0x3F, bytes) == cudaSuccess && cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS);
    while (seconds_now() < end) {
        for (int i = 0; i < BURST; i++)
            CHECK(cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, A, N, A, N, &zero, C, N) ==
                  CUBLAS_STATUS_SUCCESS);
        backend.finish(NULL);
        (void)nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    (void)cublasDestroy(blas);
    backend.release(DEVICE, A), backend.release(DEVICE, C);
}

static void beside_another_process(problem p)
{
    char program[] = "/proc/self/exe", name[] = "neighbour/products", seconds[40];
    (void)snprintf(seconds, sizeof seconds, "--seconds=%f", effort.seconds);
    char *const arguments[] = {program, seconds, name, NULL};
    pid_t neighbour = 0;
    int status = -1;
    if (!HOLDS(posix_spawn(&neighbour, program, NULL, NULL, arguments, environ) == 0, "no second process"))
        return;
    printf("  %ld calls\n", run_mixed_calls(p, true, effort.seconds));
    CHECK(waitpid(neighbour, &status, 0) == neighbour && status == 0);
}

static int64_t free_device_bytes(void)
{
    size_t available = 0, total = 0;
    CHECK(cudaMemGetInfo(&available, &total) == cudaSuccess);
    return (int64_t)available;
}

typedef struct ballast {
    void *blocks[64];
    int count;
} ballast;

/* Takes all of the device but `spared` bytes. */
static ballast fill_device(int64_t spared)
{
    ballast b = {0};
    void *spare = spared ? needed(backend.allocate(DEVICE, (size_t)spared)) : NULL;
    for (int64_t bytes = free_device_bytes() - 64 * MIB; bytes >= MIB && b.count < COUNT(b.blocks);) {
        b.blocks[b.count] = backend.allocate(DEVICE, (size_t)bytes);
        bytes = b.blocks[b.count] ? free_device_bytes() : bytes / 2;
        b.count += b.blocks[b.count] != NULL;
    }
    if (spare) backend.release(DEVICE, spare);
    return b;
}

/* Returns whether the call worked. DLU_AUTO must, on host data. */
static bool works_or_lacks_memory(scenario *s)
{
    run_scenario(s);
    if (s->p.status == DLU_NO_MEMORY && s->p.options.mode != DLU_AUTO)
        expect_scenario_refused(s, DLU_NO_MEMORY, "");
    else
        verify_scenario(s);
    return s->p.status == DLU_OK;
}

/* Each handle is new, and the tightest come first, when CUDA has yet to load the kernels. */
static void nearly_full(problem p)
{
    enum { CALLS = 2 * ENTRY_POINTS };
    const int64_t spared_mib[] = {0, 8, 24, 48, 80, 128, 200, 600};
    scenario *calls = needed(calloc(CALLS, sizeof *calls));
    for (int i = 0; i < CALLS; i++) {
        const entry_point e = (entry_point)(i / 2);
        problem q = all_in(p, i % 2 ? PAGEABLE : DEVICE);
        q.options.mode = i % 4 == 1 ? DLU_AUTO : DLU_NATIVE;
        const int64_t n = is_batched(e) ? 210 : is_plain(e) ? 900 : 380;
        calls[i] = scenario_of(q, (sketch){e, n, takes_rectangles(e) ? n : 20, 4});
        open_scenario(&calls[i]);
    }
    dlu_handle *handles[COUNT(spared_mib)];
    for (int k = 0; k < COUNT(spared_mib); k++) {
        const ballast b = fill_device(spared_mib[k] * MIB);
        int worked = 0;
        CHECK(dlu_create(&handles[k], DLU_CURRENT_DEVICE) == DLU_OK);
        for (int i = 0; i < CALLS; i++) {
            calls[i].p.handle = handles[k];
            worked += works_or_lacks_memory(&calls[i]);
        }
        printf("  with %d MiB free, %d of %d calls worked\n", (int)spared_mib[k], worked, CALLS);
        CHECK(worked == CALLS || k < COUNT(spared_mib) - 1);
        for (int i = 0; i < b.count; i++) backend.release(DEVICE, b.blocks[i]);
    }
    for (int k = 0; k < COUNT(spared_mib); k++) {
        scenario *s = &calls[2 * CALL_SOLVE];
        s->p.handle = handles[k];
        CHECK(works_or_lacks_memory(s));
        dlu_destroy(handles[k]);
    }
    for (int i = 0; i < CALLS; i++) {
        calls[i].p.handle = p.handle;
        close_scenario(&calls[i]);
    }
    free(calls);
}

/* Pinned memory and the stacks of threads count too. */
static int64_t mapped_bytes(void)
{
    char line[128] = "";
    FILE *sizes = needed(fopen("/proc/self/statm", "r"));
    CHECK(fgets(line, sizeof line, sizes));
    (void)fclose(sizes);
    return strtoll(line, NULL, 10) * sysconf(_SC_PAGESIZE);
}

/* The device must be otherwise idle, since CUDA tells only what all processes leave free. */
static void handles_leave_nothing(problem p)
{
    enum { CYCLES = 1000, SETTLING = 3 * ENTRY_POINTS };
    int64_t device = 0, heap = 0, mapped = 0;
    for (int cycle = -SETTLING; cycle <= CYCLES; cycle++) {
        if (cycle == 0 || cycle == CYCLES) {
            device = -free_device_bytes() - device;
            heap = (int64_t)mallinfo2().uordblks - heap;
            mapped = mapped_bytes() - mapped;
        }
        const entry_point e = (entry_point)((cycle + SETTLING) % ENTRY_POINTS);
        CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
        check_scenario(scenario_of(all_in(p, PAGEABLE), (sketch){e, e == CALL_GETRS ? 370 : 20, 2, 3}));
        dlu_destroy(p.handle);
    }
    printf("  growth in bytes: device %lld, heap %lld, mapped %lld\n", (long long)device, (long long)heap,
           (long long)mapped);
    CHECK(device <= 2 * MIB && heap <= 64 * CYCLES && mapped <= 8 * MIB);
}

static const test TESTS[] = {{"stress/nearly_full", nearly_full, NATIVE | ONCE},
                             {"stress/handles_leave_nothing", handles_leave_nothing, NATIVE | ONCE},
                             {"stress/beside_another_process", beside_another_process, NATIVE | ONCE},
                             {"neighbour/products", products, NATIVE | ONCE}};
REGISTER(TESTS)
