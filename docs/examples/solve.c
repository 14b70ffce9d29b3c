#include <dlu.h>
#include <stdio.h>

int main(void)
{
    double A[] = {1, 3, 2, 4}, b[] = {5, 11}; /* by columns: x + 2y = 5, 3x + 4y = 11 */
    int32_t ipiv[2];
    dlu_handle *handle;
    dlu_status status = dlu_create(&handle, DLU_CURRENT_DEVICE);
    if (status == DLU_OK) status = dlu_dgesv(handle, 2, 1, A, 2, ipiv, b, 2, NULL, NULL);
    printf("%s: x = %g, y = %g\n", dlu_status_string(status), b[0], b[1]);
    dlu_destroy(handle);
    return status != DLU_OK;
}
