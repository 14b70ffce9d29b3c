/* A program may use the names that libdlu has inside it, even with the static library. */
#include <stdlib.h>

#define OWN(name)                                                                                            \
    void name(void) { abort(); }

/* NOLINTBEGIN(misc-use-internal-linkage) */
OWN(fail)
OWN(place)
OWN(trsm)
OWN(getrf)
OWN(getrs)
OWN(lacn2)
OWN(cudaMalloc)
/* NOLINTEND(misc-use-internal-linkage) */
