/* Compiled both as C99 and as C++, and never run. */
#include <dlu.h>

int main(void)
{
    const dlu_options options = DLU_OPTIONS_INIT;
#ifndef __cplusplus
    dlu_sgetrf(0, 0, 0, 0, 1, 0, 0, DLU_WITH(.mode = DLU_CPU));
#endif
    return dlu_dgetrf(0, 0, 0, 0, 1, 0, 0, &options);
}
