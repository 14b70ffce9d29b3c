#ifndef DLU_HANDLE_H
#define DLU_HANDLE_H

#include "crew.h"
#include "workspace.h"

struct dlu_handle {
    gpu *gpu;
    bool has_used_gpu;
    workspace workspace;
    workspace careful_room; /* a careful call's own matrices, which last while its steps use `workspace` */
    crew *crew;
    failure failure;
};

/* Where a call reports, cleared: in its handle or, if that is NULL, a refusal in the thread's own record. */
failure *begin_reporting(dlu_handle *handle);

#endif
