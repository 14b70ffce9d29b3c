/* Calls in contexts that the program has made itself, and from threads that have none. */
#include "support/scenario.h"
#include "support/suite.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

/* The program must start where there is no driver. The second step expands cuda.h's own names. */
static void *find(const char *name) { return needed(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name)); }
#define TEXT(name) #name
#define CALL(name, ...) (__extension__(__typeof__(name) *) find(TEXT(name)))(__VA_ARGS__)
#define DRIVER(name, ...) EXPECT(CALL(name, __VA_ARGS__) == CUDA_SUCCESS, #name " fails")

static CUcontext current_context(void)
{
    CUcontext context = NULL;
    DRIVER(cuCtxGetCurrent, &context);
    return context;
}

/* Each height takes another kind of panel, if the multiprocessors allow. */
static void check_calls(problem p)
{
    const sketch sketches[] = {{CALL_GESV, 1500, 3, 0},          {CALL_GETRF, 3000, 300, 0},
                               {CALL_GETRF, 9000, 130, 0},       {CALL_GETRF, 40000, 40, 0},
                               {CALL_GETRF, 130000, 20, 0},      {CALL_SOLVE, 300, 2, 0},
                               {CALL_GETRF_BATCHED, 200, 200, 6}};
    CUcontext before = current_context();
    for (int i = 0; i < COUNT(sketches); i++) check_scenario(scenario_of(p, sketches[i]));
    p = factoring(p, 9000, 300);
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    check_problem(p);
    CHECK(current_context() == before);
}

static CUcontext create_context(void)
{
    CUcontext context = NULL;
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = NULL; /* cuda.h's name changes its arguments */
    *(void **)&create = find("cuCtxCreate_v2");
    CHECK(create(&context, 0, 0) == CUDA_SUCCESS);
    return context;
}

static void made_by_the_program(problem p)
{
    unsigned flags = 0;
    int is_primary_active = 1;
    check_problem(solving(p, GESV, 5, 1)); /* the reset is of a context that the test has used */
    backend.reset();
    CUcontext own = create_context();
    CHECK(dlu_create(&p.handle, 0) == DLU_OK);
    check_calls(p);
    DRIVER(cuDevicePrimaryCtxGetState, 0, &flags, &is_primary_active);
    CHECK(!is_primary_active);

    /* The handle goes to another context and back, and then outlives both. */
    CUcontext second = create_context();
    check_problem(solving(p, GESV, 500, 2));
    DRIVER(cuCtxDestroy, second);
    CHECK(current_context() == own);
    check_problem(solving(p, GESV, 500, 2));
    DRIVER(cuCtxDestroy, own);
    dlu_destroy(p.handle);
    DRIVER(cuDevicePrimaryCtxGetState, 0, &flags, &is_primary_active);
    CHECK(!is_primary_active);
}

#if CUDA_VERSION >= 12050
static CUgreenCtx create_green(unsigned multiprocessors)
{
    CUdevResource all = {0}, part = {0};
    CUdevResourceDesc description = NULL;
    CUgreenCtx green = NULL;
    unsigned parts = 1;
    DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    if (multiprocessors > all.sm.smCount) return NULL;
    DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, NULL, 0, multiprocessors);
    DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
    DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    return green;
}

/* One handle goes through them all, and back to the primary context after each has been destroyed. */
static void green(problem p)
{
    const unsigned sizes[] = {8, 16, 24, 64, 120};
    check_problem(solving(p, GESV, 100, 1));
    CUcontext primary = current_context(), converted = NULL;
    for (int i = 0; i < COUNT(sizes); i++) {
        CUgreenCtx g = falls_to(p, i, 4) ? create_green(sizes[i]) : NULL;
        if (!g) continue;
        problem q = p;
        DRIVER(cuCtxFromGreenCtx, &converted, g);
        if (p.variant < 4)
            DRIVER(cuCtxSetCurrent, converted);
        else
            DRIVER(cuGreenCtxStreamCreate, &q.options.stream, g, CU_STREAM_NON_BLOCKING, 0);
        check_calls(q);
        q.options.no_wait = 1; /* which leaves the handle an event to wait for */
        q = factoring(q, 50, 50);
        open_problem(&q);
        send_inputs(&q);
        call_library(&q);
        backend.finish(q.options.stream);
        close_problem(&q);
        if (q.options.stream) DRIVER(cuStreamDestroy, q.options.stream);
        DRIVER(cuCtxSetCurrent, primary);
        DRIVER(cuGreenCtxDestroy, g);
        CHECK(i % 2 || dlu_trim(p.handle) == DLU_OK);
        check_problem(solving(p, GESV, 100, 1));
    }
}
#else
static void green(problem p) { (void)p, skip_for_lack_of("a GPU, and CUDA 12.5 or later"); }
#endif

/* Had it been left one, or had a device been restored for it, that could be another GPU's. */
static void *use_from_new_thread(void *given)
{
    problem p = *(problem *)given;
    CHECK(dlu_create(&p.handle, 0) == DLU_OK);
    check_problem(solving(all_in(p, PAGEABLE), GESV, 500, 2));
    CHECK(!current_context());
    dlu_destroy(p.handle);
    CHECK(!current_context());
    return NULL;
}

static void thread_with_none(problem p)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, use_from_new_thread, &p) == 0 && pthread_join(thread, NULL) == 0);
}

static const test TESTS[] = {{"contexts/thread_with_none", thread_with_none, GPU_MODES | ONCE},
                             {"contexts/made_by_the_program", made_by_the_program, NATIVE | ONCE},
                             {"contexts/green", green, NATIVE}};
REGISTER(TESTS)
