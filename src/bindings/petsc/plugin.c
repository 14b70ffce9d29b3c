/* A PETSc plug-in: the solver type "dlu", for LU of sequential dense matrices. */
#include <dlu.h>
#include <petsc/private/matimpl.h>

#if PetscDefined(USE_REAL_SINGLE)
static const dlu_type SCALAR = PetscDefined(USE_COMPLEX) ? DLU_COMPLEX_F32 : DLU_F32;
#elif PetscDefined(USE_REAL_DOUBLE)
static const dlu_type SCALAR = PetscDefined(USE_COMPLEX) ? DLU_COMPLEX_F64 : DLU_F64;
#else
#error "libdlu needs a PETSc in single or double precision"
#endif

#if PETSC_VERSION_LT(3, 19, 0) /* its dense matrices hand out only host arrays */
#define MatDenseGetArrayReadAndMemType(A, array, type) MatDenseGetArrayRead(A, array)
#define MatDenseRestoreArrayReadAndMemType MatDenseRestoreArrayRead
#define MatDenseGetArrayWriteAndMemType(A, array, type) MatDenseGetArrayWrite(A, array)
#define MatDenseRestoreArrayWriteAndMemType MatDenseRestoreArrayWrite
#endif

static const char SOLVER[] = "dlu";
static const char *const MODES[] = {
    [DLU_AUTO] = "auto", [DLU_NATIVE] = "native", [DLU_HYBRID] = "hybrid", [DLU_CPU] = "cpu"};

typedef struct factors {
    dlu_handle *handle;
    dlu_options options;
    int64_t n;
    void *LU;
    PetscBool on_gpu;
    int32_t *ipiv;
} factors;

static PetscErrorCode check(const factors *f, dlu_status status)
{
    PetscFunctionBegin;
    PetscCheck(status >= DLU_OK, PETSC_COMM_SELF, status == DLU_NO_MEMORY ? PETSC_ERR_MEM : PETSC_ERR_LIB,
               "libdlu: %s: %s", dlu_status_string(status), dlu_last_error(f->handle));
    PetscFunctionReturn(0);
}

/* In auto mode the factors go to the host if the GPU is missing or full. */
static PetscErrorCode allocate_factors(factors *f)
{
    PetscFunctionBegin;
    const int64_t bytes = f->n * f->n * (int64_t)sizeof(PetscScalar);
    if (f->options.mode != DLU_CPU) {
        const dlu_status status = dlu_malloc(f->handle, DLU_DEVICE_MEMORY, bytes, &f->LU);
        if (f->options.mode != DLU_AUTO || status == DLU_GPU_ERROR) PetscCall(check(f, status));
        f->on_gpu = status == DLU_OK ? PETSC_TRUE : PETSC_FALSE;
    }
    if (!f->on_gpu) PetscCall(PetscMalloc((size_t)bytes, &f->LU));
    PetscCall(PetscMalloc1((size_t)f->n, &f->ipiv));
    PetscFunctionReturn(0);
}

static PetscErrorCode factor(Mat F, Mat A, PETSC_UNUSED const MatFactorInfo *settings)
{
    factors *f = F->data;
    const PetscScalar *a = NULL;
    PetscInt lda = 0;
    int32_t info = 0;

    PetscFunctionBegin;
    if (!f->ipiv) PetscCall(allocate_factors(f));
    PetscCall(MatDenseGetLDA(A, &lda));
    PetscCall(MatDenseGetArrayReadAndMemType(A, &a, NULL));
    PetscCall(check(f, dlu_copy(f->handle, SCALAR, f->n, f->n, a, lda, f->LU, f->n, NULL)));
    PetscCall(MatDenseRestoreArrayReadAndMemType(A, &a));
    PetscCall(check(f, dlu_getrf(f->handle, SCALAR, f->n, f->n, f->LU, f->n, f->ipiv, &info, &f->options)));
    PetscCall(PetscLogFlops(2.0 / 3 * (double)f->n * (double)f->n * (double)f->n));

    F->factorerrortype = info ? MAT_FACTOR_NUMERIC_ZEROPIVOT : MAT_FACTOR_NOERROR;
    F->factorerror_zeropivot_value = 0;
    F->factorerror_zeropivot_row = info ? info - 1 : 0;
    PetscCheck(!info || !(A->erroriffailure || F->erroriffailure), PETSC_COMM_SELF, PETSC_ERR_MAT_LU_ZRPVT,
               "Zero pivot in row %d", (int)info - 1);
    PetscFunctionReturn(0);
}

/* Dense LU has no symbolic phase. */
static PetscErrorCode analyse(Mat F, PETSC_UNUSED Mat A, PETSC_UNUSED IS rows, PETSC_UNUSED IS columns,
                              PETSC_UNUSED const MatFactorInfo *settings)
{
    factors *f = F->data;
    PetscInt mode = (PetscInt)f->options.mode;

    PetscFunctionBegin;
    PetscOptionsBegin(PETSC_COMM_SELF, F->factorprefix, "libdlu options", "Mat");
    PetscCall(PetscOptionsEList("-mat_dlu_mode", "Where to factor and solve", NULL, MODES,
                                PETSC_STATIC_ARRAY_LENGTH(MODES), MODES[mode], &mode, NULL));
    PetscOptionsEnd();
    f->options.mode = (dlu_mode)mode;
    PetscFunctionReturn(0);
}

/* What MatSolve gives after a zero pivot. X may be on the device, so it is written by copies. */
static PetscErrorCode fill_with_infinity(const factors *f, PetscInt nrhs, PetscScalar *X, PetscInt ldx)
{
    PetscScalar *column = NULL;

    PetscFunctionBegin;
    PetscCall(PetscMalloc1((size_t)f->n, &column));
    for (int64_t i = 0; i < f->n; i++) column[i] = INFINITY;
    for (int64_t j = 0; j < nrhs; j++)
        PetscCall(check(f, dlu_copy(f->handle, SCALAR, f->n, 1, column, f->n, X + j * ldx, ldx, NULL)));
    PetscCall(PetscFree(column));
    PetscFunctionReturn(0);
}

/* X = op(A) \ B, where X may be B itself. */
static PetscErrorCode solve(Mat F, dlu_trans trans, PetscInt nrhs, const PetscScalar *B, PetscInt ldb,
                            PetscScalar *X, PetscInt ldx)
{
    const factors *f = F->data;

    PetscFunctionBegin;
    PetscCheck(f->ipiv, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "Call MatLUFactorNumeric() first");
    if (X != B || ldx != ldb)
        PetscCall(check(f, dlu_copy(f->handle, SCALAR, f->n, nrhs, B, ldb, X, ldx, NULL)));
    const dlu_status status =
        dlu_getrs(f->handle, SCALAR, trans, f->n, nrhs, f->LU, f->n, f->ipiv, X, ldx, NULL, &f->options);
    PetscCall(status == DLU_SINGULAR ? fill_with_infinity(f, nrhs, X, ldx) : check(f, status));
    PetscCall(PetscLogFlops(2.0 * (double)f->n * (double)f->n * (double)nrhs));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_vector(Mat F, dlu_trans trans, Vec b, Vec x)
{
    const PetscScalar *from = NULL;
    PetscScalar *to = NULL;

    PetscFunctionBegin;
    PetscCall(VecGetArrayReadAndMemType(b, &from, NULL));
    PetscCall(VecGetArrayWriteAndMemType(x, &to, NULL));
    PetscCall(solve(F, trans, 1, from, F->rmap->n, to, F->rmap->n));
    PetscCall(VecRestoreArrayWriteAndMemType(x, &to));
    PetscCall(VecRestoreArrayReadAndMemType(b, &from));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_matrix(Mat F, dlu_trans trans, Mat B, Mat X)
{
    const PetscScalar *from = NULL;
    PetscScalar *to = NULL;
    PetscInt ldb = 0, ldx = 0;

    PetscFunctionBegin;
    PetscCall(MatDenseGetLDA(B, &ldb));
    PetscCall(MatDenseGetLDA(X, &ldx));
    PetscCall(MatDenseGetArrayReadAndMemType(B, &from, NULL));
    PetscCall(MatDenseGetArrayWriteAndMemType(X, &to, NULL));
    PetscCall(solve(F, trans, B->cmap->n, from, ldb, to, ldx));
    PetscCall(MatDenseRestoreArrayWriteAndMemType(X, &to));
    PetscCall(MatDenseRestoreArrayReadAndMemType(B, &from));
    PetscFunctionReturn(0);
}

static PetscErrorCode mat_solve(Mat F, Vec b, Vec x) { return solve_vector(F, DLU_NO_TRANS, b, x); }
static PetscErrorCode mat_solve_transpose(Mat F, Vec b, Vec x) { return solve_vector(F, DLU_TRANS, b, x); }
static PetscErrorCode mat_mat_solve(Mat F, Mat B, Mat X) { return solve_matrix(F, DLU_NO_TRANS, B, X); }
static PetscErrorCode mat_mat_solve_transpose(Mat F, Mat B, Mat X)
{
    return solve_matrix(F, DLU_TRANS, B, X);
}

static PetscErrorCode describe_size(Mat F, PETSC_UNUSED MatInfoType scope, MatInfo *info)
{
    const PetscLogDouble entries = (PetscLogDouble)F->rmap->n * (PetscLogDouble)F->cmap->n;
    *info = (MatInfo){.block_size = 1, .nz_allocated = entries, .nz_used = entries};
    return 0;
}

static PetscErrorCode view(Mat F, PetscViewer viewer)
{
    const factors *f = F->data;
    PetscBool is_text = PETSC_FALSE;

    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
    if (is_text)
        PetscCall(PetscViewerASCIIPrintf(viewer, "libdlu %s, mode %s, factors on the %s\n", dlu_version(),
                                         MODES[f->options.mode], f->on_gpu ? "GPU" : "host"));
    PetscFunctionReturn(0);
}

static PetscErrorCode name_solver(PETSC_UNUSED Mat F, MatSolverType *name)
{
    *name = SOLVER;
    return 0;
}

static PetscErrorCode destroy(Mat F)
{
    factors *f = F->data;

    PetscFunctionBegin;
    const PetscErrorCode freed = f->on_gpu ? check(f, dlu_free(f->handle, f->LU)) : PetscFree(f->LU);
    dlu_destroy(f->handle);
    PetscCall(PetscFree(f->ipiv));
    PetscCall(PetscFree(F->data));
    PetscCall(PetscObjectComposeFunction((PetscObject)F, "MatFactorGetSolverType_C", NULL));
    PetscFunctionReturn(freed);
}

static PetscErrorCode get_factor(Mat A, MatFactorType type, Mat *made)
{
    const PetscInt n = A->rmap->n;
    factors *f = NULL;
    Mat F = NULL;

    PetscFunctionBegin;
    PetscCheck(n == A->cmap->n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
               "libdlu needs a square matrix, not %" PetscInt_FMT " x %" PetscInt_FMT, n, A->cmap->n);
    PetscCall(MatCreate(PetscObjectComm((PetscObject)A), made));
    F = *made;
    PetscCall(MatSetSizes(F, n, n, n, n));
    PetscCall(MatSetLayouts(F, A->rmap, A->cmap));
    PetscCall(PetscObjectChangeTypeName((PetscObject)F, SOLVER));
    PetscCall(PetscFree(F->solvertype));
    PetscCall(PetscStrallocpy(SOLVER, &F->solvertype));
    PetscCall(PetscObjectComposeFunction((PetscObject)F, "MatFactorGetSolverType_C", name_solver));
    PetscCall(PetscNew(&f));
    *f = (factors){.options = DLU_OPTIONS_INIT, .n = n};

    F->data = f;
    F->factortype = type;
    F->assembled = F->preallocated = PETSC_TRUE;
    F->ops->lufactorsymbolic = analyse;
    F->ops->lufactornumeric = factor;
    F->ops->solve = mat_solve;
    F->ops->solvetranspose = mat_solve_transpose;
    F->ops->matsolve = mat_mat_solve;
    F->ops->matsolvetranspose = mat_mat_solve_transpose;
    F->ops->getinfo = describe_size;
    F->ops->view = view;
    F->ops->destroy = destroy;
    PetscCall(check(f, dlu_create(&f->handle, DLU_CURRENT_DEVICE)));
    PetscFunctionReturn(0);
}

/* PETSc calls PetscDLLibraryRegister_<the name of the file>. */
DLU_API PetscErrorCode REGISTER_PLUGIN(void) /* NOLINT(misc-use-internal-linkage) */
{
    PetscFunctionBegin;
    PetscCall(MatInitializePackage());
    PetscCall(MatSolverTypeRegister(SOLVER, MATSEQDENSE, MAT_FACTOR_LU, get_factor));
    PetscCall(MatSolverTypeRegister(SOLVER, MATSEQDENSECUDA, MAT_FACTOR_LU, get_factor));
    PetscFunctionReturn(0);
}
