/* The program's own LAPACK: the routine that a call would have reached without the drop-in. */
#ifndef DLU_LAPACK_OWN_LAPACK_H
#define DLU_LAPACK_OWN_LAPACK_H

#include "request.h"

typedef struct own_lapack {
    void *function; /* NULL if the program has none */
    bool is_ilp64;
    bool is_ambiguous; /* the caller could mean either of two whose integers differ */
} own_lapack;

/* An exported name. A process can hold several LAPACKs that define it, so each call site has its own. */
typedef struct symbol {
    const char *name;
    routine routine;
    bool is_ilp64; /* if no LAPACK says otherwise */
    struct call_site *_Atomic call_sites;
} symbol;

own_lapack find_own_lapack(symbol *s, const void *return_address);
void forward(void *function, const request *r);

#endif
