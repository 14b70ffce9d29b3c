/* What only the driver can tell. Unlike the runtime, it answers without making a context. */
#ifndef DLU_GPU_CUDA_DRIVER_H
#define DLU_GPU_CUDA_DRIVER_H

#include <cuda.h>

/* CUdevResource, which a toolkit before 12.4 does not declare, though its programs can meet green contexts.
 */
typedef struct sm_resource {
    _Alignas(8) char header[96];
    unsigned count;
    char rest[44];
} sm_resource;

/* With no driver, or one that lacks a function, the function returns CUDA_ERROR_NOT_INITIALIZED. */
typedef struct driver_functions {
    CUresult (*pointer_attributes)(unsigned count, CUpointer_attribute *asked, void **answers, CUdeviceptr);
    CUresult (*get_current)(CUcontext *);
    CUresult (*set_current)(CUcontext);
    CUresult (*current_device)(CUdevice *);
    CUresult (*context_id)(CUcontext, unsigned long long *);
    CUresult (*stream_context)(CUstream, CUcontext *);
    CUresult (*stream_green)(CUstream, void **green);
    CUresult (*from_green)(CUcontext *, void *green);
    CUresult (*context_resource)(CUcontext, sm_resource *, int type);
} driver_functions;

const driver_functions *driver(void);

#endif
