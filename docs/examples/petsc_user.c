/* Knows nothing of libdlu. Run it with
 *     -dll_append /path/to/libdlu_petsc_real.so -pc_type lu -pc_factor_mat_solver_type dlu */
#include <petscksp.h>

int main(int argc, char **argv)
{
    PetscScalar entries[] = {1, 3, 2, 4}, right[] = {5, 11}, solution[2] = {0};
    Mat A;
    Vec b, x;
    KSP ksp;

    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, 2, 2, entries, &A));
    PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 2, right, &b));
    PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 2, solution, &x));

    PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPSolve(ksp, b, x));
    printf("x = %g, y = %g\n", (double)PetscRealPart(solution[0]), (double)PetscRealPart(solution[1]));

    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&A));
    PetscCall(PetscFinalize());
    return 0;
}
