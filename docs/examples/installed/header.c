/* Compiled both as C99 and as C++, and never run. */
#include <dlu.h>

dlu_status factor_nothing(dlu_handle *handle)
{
    const dlu_options options = DLU_OPTIONS_INIT;
#ifndef __cplusplus
    dlu_sgetrf(handle, 0, 0, 0, 1, 0, 0, DLU_WITH(.mode = DLU_CPU));
#endif
    return dlu_dgetrf(handle, 0, 0, 0, 1, 0, 0, &options);
}
