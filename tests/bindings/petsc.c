/* The plug-in, through PETSc's public interface. It ends by showing where the factors were. */
#include <petscksp.h>

enum { N = 150, NRHS = 5, PADDING = 3 };

#define EXPECT(condition) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, "expected %s", #condition)

static PetscErrorCode create_random(PetscInt columns, PetscRandom random, Mat *A)
{
    PetscFunctionBegin;
    PetscCall(MatCreate(PETSC_COMM_SELF, A));
    PetscCall(MatSetSizes(*A, N, columns, N, columns));
    PetscCall(MatSetType(*A, MATSEQDENSE));
    PetscCall(MatSetFromOptions(*A));
    PetscCall(MatDenseSetLDA(*A, N + PADDING));
    PetscCall(MatSetUp(*A));
    PetscCall(MatSetRandom(*A, random));
    PetscFunctionReturn(0);
}

static PetscErrorCode check_vector_solve(Mat A, Mat F, PetscRandom random, PetscBool transpose)
{
    Vec x = NULL, b = NULL, found = NULL;
    PetscReal error = 0;

    PetscFunctionBegin;
    PetscCall(MatCreateVecs(A, &x, &b));
    PetscCall(VecDuplicate(x, &found));
    PetscCall(VecSetRandom(x, random));
    PetscCall((transpose ? MatMultTranspose : MatMult)(A, x, b));
    PetscCall((transpose ? MatSolveTranspose : MatSolve)(F, b, found));
    PetscCall(VecAXPY(found, -1, x));
    PetscCall(VecNorm(found, NORM_2, &error));
    EXPECT(error < PETSC_SQRT_MACHINE_EPSILON);
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&found));
    PetscFunctionReturn(0);
}

static PetscErrorCode check_matrix_solve(Mat A, Mat F, PetscRandom random, PetscBool transpose)
{
    Mat X = NULL, B = NULL, found = NULL;
    PetscReal error = 0;

    PetscFunctionBegin;
    PetscCall(create_random(NRHS, random, &X));
    PetscCall(create_random(NRHS, random, &found));
    PetscCall((transpose ? MatTransposeMatMult : MatMatMult)(A, X, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &B));
    PetscCall((transpose ? MatMatSolveTranspose : MatMatSolve)(F, B, found));
    PetscCall(MatAXPY(found, -1, X, SAME_NONZERO_PATTERN));
    PetscCall(MatNorm(found, NORM_FROBENIUS, &error));
    EXPECT(error < PETSC_SQRT_MACHINE_EPSILON);
    if (!transpose) { /* PETSc allows only this one in place */
        PetscCall(MatMatSolve(F, B, B));
        PetscCall(MatAXPY(B, -1, X, SAME_NONZERO_PATTERN));
        PetscCall(MatNorm(B, NORM_FROBENIUS, &error));
        EXPECT(error < PETSC_SQRT_MACHINE_EPSILON);
    }
    PetscCall(MatDestroy(&X));
    PetscCall(MatDestroy(&B));
    PetscCall(MatDestroy(&found));
    PetscFunctionReturn(0);
}

static PetscErrorCode check_singular_solve(Mat F, PetscRandom random, PetscBool transpose, PetscBool in_place)
{
    Mat B = NULL, X = NULL;
    PetscScalar entry = 0;

    PetscFunctionBegin;
    PetscCall(create_random(NRHS, random, &B));
    PetscCall(create_random(NRHS, random, &X));
    PetscCall((transpose ? MatMatSolveTranspose : MatMatSolve)(F, in_place ? X : B, X));
    for (PetscInt k = 0; k < N * NRHS; k++) {
        PetscCall(MatGetValue(X, k % N, k / N, &entry));
        EXPECT(isinf(PetscRealPart(entry)));
    }
    PetscCall(MatDestroy(&B));
    PetscCall(MatDestroy(&X));
    PetscFunctionReturn(0);
}

static PetscErrorCode check_zero_pivot(Mat A, KSP ksp, Mat F)
{
    const PetscInt zero_row = 7;
    Vec x = NULL, b = NULL;
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    MatFactorError error = MAT_FACTOR_NOERROR;
    PetscReal pivot = 1, norm = 0;
    PetscInt row = 0;

    PetscFunctionBegin;
    PetscCall(MatZeroEntries(A));
    PetscCall(MatShift(A, 1));
    PetscCall(MatZeroRows(A, 1, &zero_row, 0, NULL, NULL));
    PetscCall(MatCreateVecs(A, &x, &b));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetConvergedReason(ksp, &reason));
    PetscCall(MatFactorGetError(F, &error));
    PetscCall(MatFactorGetErrorZeroPivot(F, &pivot, &row));
    EXPECT(reason == KSP_DIVERGED_PC_FAILED && error == MAT_FACTOR_NUMERIC_ZEROPIVOT && row == zero_row);

    PetscCall(MatFactorClearError(F)); /* which leaves the factors as singular as they were */
    PetscCall(VecSet(x, 0));
    PetscCall(MatSolve(F, b, x));
    PetscCall(VecNorm(x, NORM_INFINITY, &norm));
    EXPECT(isinf(norm));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    PetscRandom random = NULL;
    Mat A = NULL, F = NULL;
    KSP ksp = NULL;
    PC pc = NULL;

    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscRandomCreate(PETSC_COMM_SELF, &random));
    PetscCall(create_random(N, random, &A));
    PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPSetType(ksp, KSPPREONLY));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCLU));
    PetscCall(PCFactorSetMatSolverType(pc, "dlu"));
    PetscCall(KSPSetUp(ksp));
    PetscCall(PCFactorGetMatrix(pc, &F));
    PetscCall(check_zero_pivot(A, ksp, F));
    PetscCall(check_singular_solve(F, random, PETSC_FALSE, PETSC_FALSE));
    PetscCall(check_singular_solve(F, random, PETSC_TRUE, PETSC_FALSE));
    PetscCall(check_singular_solve(F, random, PETSC_FALSE, PETSC_TRUE));

    PetscCall(MatSetRandom(A, random));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPSetUp(ksp));
    for (int transpose = 0; transpose < 2; transpose++) {
        PetscCall(check_vector_solve(A, F, random, (PetscBool)transpose));
        PetscCall(check_matrix_solve(A, F, random, (PetscBool)transpose));
    }
    PetscCall(KSPView(ksp, PETSC_VIEWER_STDOUT_SELF));

    PetscCall(KSPDestroy(&ksp));
    PetscCall(MatDestroy(&A));
    PetscCall(PetscRandomDestroy(&random));
    PetscCall(PetscFinalize());
    return 0;
}
