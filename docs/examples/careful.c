/* Solves with a verdict: once with dlu_solve, and then again and again with kept factors. */
#include <dlu.h>
#include <stdio.h>

enum { N = 2 };

static void show(const dlu_handle *handle, dlu_status status, const double x[N], const dlu_report *report)
{
    if (status == DLU_OK)
        printf("x = %g, y = %g (rcond %.2g)\n", x[0], x[1], report->rcond);
    else
        printf("%s: %s\n", dlu_status_string(status), dlu_last_error(handle));
}

int main(void)
{
    const double A[] = {1, 3, 2, 4}, nearly_singular[] = {1, 1, 1, 1 + 0x1p-52}, b[] = {5, 11};
    double x[N] = {0};
    dlu_report report = DLU_REPORT_INIT;
    dlu_handle *handle;
    if (dlu_create(&handle, DLU_CURRENT_DEVICE) != DLU_OK) return 1;

    dlu_status status = dlu_solve(handle, DLU_F64, DLU_NO_TRANS, N, 1, A, N, b, N, x, N, &report, NULL);
    show(handle, status, x, &report);
    /* dlu_gesv would call this a success. */
    status = dlu_solve(handle, DLU_F64, DLU_NO_TRANS, N, 1, nearly_singular, N, b, N, x, N, &report, NULL);
    show(handle, status, x, &report);

    dlu_factors *factors;
    status = dlu_factor(handle, DLU_F64, N, A, N, &factors, NULL, NULL);
    for (int step = 1; step <= 2 && status == DLU_OK; step++) {
        const double load[] = {4 * step, 6 * step};
        status = dlu_solve_factored(handle, factors, DLU_TRANS, 1, load, N, x, N, &report, NULL);
        show(handle, status, x, &report);
    }
    dlu_free_factors(handle, factors);
    dlu_destroy(handle);
    return status != DLU_OK;
}
