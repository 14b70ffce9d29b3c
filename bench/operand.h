/* An array that a contender works on, with a mirror in the machine's own memory. */
#ifndef BENCH_OPERAND_H
#define BENCH_OPERAND_H

#include "machine.h"

typedef struct operand {
    const machine *machine;
    memory_kind kind;
    matrix given, mirror; /* one and the same if `kind` is the machine's own */
} operand;

static inline operand new_operand(const machine *on, memory_kind kind, matrix shape)
{
    const matrix given = allocate_like(on, kind, shape);
    return (operand){on, kind, given, kind == on->home ? given : allocate_like(on, on->home, shape)};
}

static inline bool is_mirrored(operand o) { return o.mirror.data != o.given.data; }

static inline void free_operand(operand o)
{
    if (is_mirrored(o)) o.machine->release(o.machine->home, o.mirror.data);
    o.machine->release(o.kind, o.given.data);
}

static inline matrix update_mirror(operand o)
{
    if (is_mirrored(o)) o.machine->copy(o.mirror, o.given);
    return o.mirror;
}

static inline void update_given(operand o)
{
    if (is_mirrored(o)) o.machine->copy(o.given, o.mirror);
}

#endif
