/* The simulator's memory. A device address cannot be touched: the bytes lie elsewhere. Addresses are never
 * used twice, so a stale pointer stays invalid. Like all of the simulator, it is private to a thread. */
#ifndef SIMULATOR_MEMORY_H
#define SIMULATOR_MEMORY_H

#include "gpu/gpu.h"

typedef struct allocation {
    char *address, *contents;
    size_t bytes;
    memory_kind kind;
    struct allocation *next;
    bool is_registered; /* and so not mapped here */
    bool is_libdlus;
} allocation;

allocation *map_memory(memory_kind kind, size_t bytes);
void register_memory(void *address, size_t bytes); /* pins it */
void unmap_memory(const allocation *a);
void unmap_libdlus_memory(void);

/* NULL for pageable memory. */
const allocation *allocation_at(const void *address);
memory_kind kind_at(const void *address);

/* The same matrix where the host can reach it. */
matrix contents_of(matrix A);

bool is_within(const allocation *a, matrix A);

/* Whether they share a byte. Exact, for any two leading dimensions. */
bool overlap(matrix A, matrix B);

#endif
