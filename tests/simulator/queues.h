/* The simulator's streams, and its race check.
 *
 * Each queue has a vector clock: how many operations of every queue are sure to come before its next one.
 * An operation is compared with all that are not, and any overlap with a write is a failure.
 *
 * The host's clock is the count of operations that have run, and none runs until the host waits for it. So
 * a host that reads too early gets stale data, and one that writes too early spoils an input. */
#ifndef SIMULATOR_QUEUES_H
#define SIMULATOR_QUEUES_H

#include "memory.h"

enum { MAX_QUEUES = 24, OPERANDS = 3 };

/* The uses that follow an operation's operands. */
enum { MAILBOX_USE = OPERANDS, BLAS_USE, ROW_MAP_USE, PRODUCT_USE, DEVICE_INFO_USE, MAX_USES };

typedef struct vector_clock {
    size_t of[MAX_QUEUES];
} vector_clock;

typedef enum reach { ON_DEVICE, ALSO_PINNED, ANYWHERE } reach;

typedef struct use {
    matrix view;
    bool writes;
    reach reach;
} use;

typedef struct operation {
    const char *name;
    /* Gets the operands in host memory, with leading dimensions that fit an int. */
    void (*perform)(const struct operation *op, const matrix *operands);
    use uses[MAX_USES]; /* the operands, then scratch */
    int64_t first_row;  /* of its pivots */
    bool no_pivoting, upper, unit, backward;
    int64_t settings[5]; /* of a pass */
    vector_clock after;
} operation;

/* NULL is the default stream. */
typedef struct CUstream_st queue;
queue *open_queue(void);
void close_queue(queue *q);

void submit(queue *q, operation op);
void submit_copy(queue *q, matrix to, matrix from);

vector_clock clock_of(queue *q);
void order_after(queue *q, vector_clock time);
bool has_joined(queue *q, queue *other); /* whether q comes after all that `other` holds */
bool has_run(vector_clock time);
bool is_idle(queue *q);
void run_until(vector_clock time);

/* Checks that nothing queued still uses it. */
void free_memory(memory_kind kind, void *address);

/* While a graph is recorded, operations are checked as ever, but go into it instead of running. */
typedef struct graph graph;
void begin_recording(void);
bool is_recording(void);
graph *end_recording(void);
void replay_graph(const graph *g, queue *q);
void free_graph(graph *g);

#endif
