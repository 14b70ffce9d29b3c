#include "memory.h"

#include "support/report.h"

#include <stdlib.h>
#include <sys/mman.h>

static _Thread_local allocation *allocations;

static char *map_pages(void *fixed, size_t bytes, int protection)
{
    void *pages = mmap(fixed, bytes, protection,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (fixed ? MAP_FIXED : 0), -1, 0);
    return needed(pages == MAP_FAILED ? NULL : pages);
}

allocation *map_memory(memory_kind kind, size_t bytes)
{
    allocation *a = needed(malloc(sizeof *a));
    char *contents = map_pages(NULL, bytes, PROT_READ | PROT_WRITE);
    const bool hidden = kind == DEVICE || kind == OTHER_DEVICE;
    *a = (allocation){hidden ? map_pages(NULL, bytes, PROT_NONE) : contents, contents, bytes, kind,
                      .next = allocations};
    return allocations = a;
}

void register_memory(void *address, size_t bytes)
{
    allocation *a = needed(malloc(sizeof *a));
    *a = (allocation){address, address, bytes, PINNED, allocations, .is_registered = true};
    allocations = a;
}

void unmap_libdlus_memory(void)
{
    for (const allocation *a = allocations, *next = NULL; a; a = next) {
        next = a->next;
        if (a->is_libdlus) unmap_memory(a);
    }
}

void unmap_memory(const allocation *a)
{
    allocation **link = &allocations;
    while (*link != a) link = &(*link)->next;
    allocation *found = *link;
    *link = found->next;
    if (!found->is_registered) (void)map_pages(found->contents, found->bytes, PROT_NONE);
    free(found);
}

const allocation *allocation_at(const void *address)
{
    const allocation *a = allocations;
    while (a && (uintptr_t)address - (uintptr_t)a->address >= a->bytes) a = a->next;
    return a;
}

memory_kind kind_at(const void *address)
{
    const allocation *a = allocation_at(address);
    return a ? a->kind : PAGEABLE;
}

matrix contents_of(matrix A)
{
    const allocation *a = allocation_at(A.data);
    if (a) A.data = a->contents + (A.data - a->address);
    return A;
}

/* `count` runs of `length` bytes, `stride` apart. */
typedef struct region {
    intptr_t start, length, stride, count;
} region;

static region region_of(matrix A)
{
    const matrix runs = as_stored(A);
    const int64_t size = element_bytes(A.type);
    return (region){(intptr_t)A.data, runs.rows * size, runs.ld * size, runs.cols};
}

static intptr_t end_of(region r) { return r.start + (r.count - 1) * r.stride + r.length; }

bool is_within(const allocation *a, matrix A)
{
    return end_of(region_of(A)) <= (intptr_t)(a->address + a->bytes);
}

bool overlap(matrix A, matrix B)
{
    const region a = region_of(A), b = region_of(B);
    if (is_empty(A) || is_empty(B) || end_of(a) <= b.start || end_of(b) <= a.start) return false;
    for (intptr_t run = a.start; run < end_of(a); run += a.stride) {
        /* The first of b's runs that ends after this one starts. */
        const intptr_t k = run < b.start + b.length ? 0 : (run - b.start - b.length) / b.stride + 1;
        if (k < b.count && b.start + k * b.stride < run + a.length) return true;
    }
    return false;
}
