/* An argument of a call: what it holds before and after, and the memory that the library sees. */
#ifndef TESTS_ARRAY_H
#define TESTS_ARRAY_H

#include "backends/backend.h"

/* The three views are laid out alike. All that is not an element holds a guard word, which reads as NaN. */
typedef struct array {
    const char *name;
    matrix given, result; /* on the host */
    matrix placed;
    memory_kind kind;
    size_t margin, bytes; /* before and after the matrix; in all */
} array;

/* The elements start as guard words too. */
array create_array(const char *name, matrix shape, memory_kind kind, size_t margin);
void destroy_array(const array *a);

void send_array(const array *a);    /* given to placed */
void receive_array(const array *a); /* placed to result; checks the guards */
void queue_array_copy(stream s, const array *to, const array *from);

void expect_unchanged(const array *a);

uint64_t hash_of(const void *data, size_t bytes); /* of whole words */
uint64_t array_fingerprint(const array *a);       /* of the result */

#endif
