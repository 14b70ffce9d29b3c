/* What the suite needs of the machine that it runs on. Each test program links one implementation. */
#ifndef TESTS_BACKEND_H
#define TESTS_BACKEND_H

#include "base/matrix.h"

typedef struct CUstream_st *stream;

typedef struct backend_interface {
    /* False if there is nothing to run on. `device` is from the command line, or NULL. */
    bool (*start)(const char *device);
    bool has_gpu;                 /* without one, all that follows is unset */
    bool is_real_gpu;             /* runs the kernels, and so takes large matrices in native mode */
    bool (*has_split_gemm)(void); /* only for a real GPU. It asks CUDA, not the library under test */

    /* Any kind but PAGEABLE. NULL if there is too little memory. */
    void *(*allocate)(memory_kind kind, size_t bytes);
    void (*release)(memory_kind kind, void *memory);

    void (*pin)(void *address, size_t bytes);
    void (*unpin)(void *address);
    void (*reset)(void); /* the test must hold nothing but pageable memory */

    stream (*create_stream)(void); /* not ordered with the NULL stream */
    void (*destroy_stream)(stream s);
    void (*copy)(stream s, void *to, const void *from, size_t bytes);
    void (*finish)(stream s);

    /* Slow work: it lasts until `resume`, or for the time given. `resume` finishes the stream, and is false
     * if the work had ended before, as it must have if the host waited for it. */
    void (*stall)(stream s, int milliseconds);
    bool (*resume)(stream s);

    void (*begin_capture)(stream s);
    void *(*end_capture)(stream s);
    void (*replay)(void *graph, stream s);
    void (*destroy_graph)(void *graph);
} backend_interface;

extern const backend_interface backend;

#endif
