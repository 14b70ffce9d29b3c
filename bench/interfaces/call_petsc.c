#include "interface.h"

#include <dlfcn.h>
#include <link.h>
#include <petscmat.h>

static Mat matrix, factors;
static Vec right, solution;

static PetscErrorCode prepare(PetscInt n, double *A)
{
    PetscFunctionBegin;
    if (!PetscInitializeCalled) {
        /* PETSc wants a path, which the loader's search provides. */
        void *plugin = dlopen(PLUGIN, RTLD_LAZY);
        struct link_map *found = NULL;
        if (plugin) dlinfo(plugin, RTLD_DI_LINKMAP, (void *)&found);
        PetscCall(PetscOptionsSetValue(NULL, "-dll_append", found ? found->l_name : PLUGIN));
        PetscCall(PetscInitializeNoArguments());
    }
    PetscCall(MatDestroy(&matrix));
    PetscCall(MatDestroy(&factors));
    PetscCall(VecDestroy(&right));
    PetscCall(VecDestroy(&solution));
    PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, n, n, A, &matrix));
    PetscCall(MatCreateVecs(matrix, &solution, &right));
    PetscCall(MatGetFactor(matrix, "dlu", MAT_FACTOR_LU, &factors));
    PetscCall(MatLUFactorSymbolic(factors, matrix, NULL, NULL, NULL));
    PetscFunctionReturn(0);
}

static void finalize(void) { (void)PetscFinalize(); }

int call_petsc(routine r, int n, double *A, int *ipiv, double *b)
{
    static int prepared_size;
    static const double *prepared_entries;
    (void)ipiv; /* the factors and pivots stay with PETSc */
    if (n != prepared_size || A != prepared_entries) PetscCall(prepare(n, A));
    if (!prepared_entries) atexit(finalize);
    prepared_size = n, prepared_entries = A;

    if (r != GETRS) PetscCall(MatLUFactorNumeric(factors, matrix, NULL));
    if (r == GETRF) return 0;
    PetscCall(VecPlaceArray(solution, b));
    PetscCall(VecCopy(solution, right));
    PetscCall(MatSolve(factors, right, solution));
    PetscCall(VecResetArray(solution));
    return 0;
}
