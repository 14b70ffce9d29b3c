#include "request.h"

#include <string.h>

const char *name_of(const request *r)
{
    static const char *const names[][ROUTINES] = {
        [DLU_F32] = {"SGETRF", "SGETRS", "SGESV", "SGETRI"},
        [DLU_F64] = {"DGETRF", "DGETRS", "DGESV", "DGETRI"},
        [DLU_COMPLEX_F32] = {"CGETRF", "CGETRS", "CGESV", "CGETRI"},
        [DLU_COMPLEX_F64] = {"ZGETRF", "ZGETRS", "ZGESV", "ZGETRI"}};
    return names[r->type][r->routine];
}

int first_bad_argument(const request *r)
{
    const int64_t rows = r->m > 1 ? r->m : 1;
    const struct {
        bool is_bad;
        int position[ROUTINES]; /* in getrf, getrs, gesv and getri; 0 where it is no argument */
    } checks[] = {{!r->trans || !strchr("NTCntc", r->trans), {0, 1, 0, 0}},
                  {r->m < 0, {1, 0, 0, 0}},
                  {r->n < 0, {2, 2, 1, 1}},
                  {r->nrhs < 0, {0, 3, 2, 0}},
                  {r->lda < rows, {4, 5, 4, 3}},
                  {r->ldb < rows, {0, 8, 7, 0}},
                  {r->lwork < rows && r->lwork != -1, {0, 0, 0, 6}}};
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
        if (checks[i].is_bad && checks[i].position[r->routine]) return checks[i].position[r->routine];
    return 0;
}
