! The Fortran module. An argument says that there is a GPU, and how large a matrix to keep on it.
program fortran
    use, intrinsic :: iso_fortran_env, only: int64, sp => real32, dp => real64
    use dlu, only: dlu_handle, dlu_matrix, dlu_create, dlu_destroy, dlu_trim, dlu_last_error, dlu_getrf, &
        dlu_getrs, dlu_gesv, dlu_malloc, dlu_free, dlu_copy, DLU_OK, DLU_SINGULAR, DLU_BAD_ARGUMENT, &
        DLU_NO_GPU, DLU_F32, DLU_F64, DLU_COMPLEX_F32, DLU_COMPLEX_F64, DLU_NATIVE, DLU_CPU, &
        DLU_DEVICE_MEMORY, DLU_PINNED_MEMORY
    implicit none (type, external)
    integer, parameter :: N = 20
    type(dlu_handle) :: handle
    character(len=10) :: argument
    integer :: mode, kept_size
    logical :: has_gpu

    call random_init(repeatable=.true., image_distinct=.false.)
    call get_command_argument(1, argument)
    has_gpu = argument /= ""
    call dlu_create(handle)
    do mode = merge(DLU_NATIVE, DLU_CPU, has_gpu), DLU_CPU
        call single_real()
        call double_real()
        call single_complex()
        call double_complex()
    end do
    call failures()
    if (has_gpu) then
        read (argument, *) kept_size
        call factors_stay_on_the_device(kept_size)
    end if
    call dlu_destroy(handle)
    print "(a)", "The Fortran module passed"

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(len=*), intent(in) :: what
        if (holds) return
        print "(4a)", "Wrong: ", what, ". ", dlu_last_error(handle)
        error stop
    end subroutine expect

    subroutine expect_solved(A, trans, X, B, roundoff)
        complex(dp), intent(in) :: A(:, :), X(:, :), B(:, :)
        character, intent(in) :: trans
        real(dp), intent(in) :: roundoff
        complex(dp) :: AX(size(B, 1), size(B, 2))
        if (trans == "N") AX = matmul(A, X)
        if (trans == "T") AX = transpose(matmul(transpose(X), A))
        if (trans == "C") AX = conjg(transpose(matmul(conjg(transpose(X)), A)))
        call expect(all(abs(AX - B) < size(A, 1) * roundoff * sum(abs(X))), "a solve with trans = " // trans)
    end subroutine expect_solved

    subroutine single_real()
        integer, parameter :: wp = sp, element_type = DLU_F32
        real(wp) :: A(2 * N, 2 * N), LU(2 * N, 2 * N), B(2 * N, 5), X(2 * N, 5)
        include "fortran_arrays.inc"
    end subroutine single_real

    subroutine double_real()
        integer, parameter :: wp = dp, element_type = DLU_F64
        real(wp) :: A(2 * N, 2 * N), LU(2 * N, 2 * N), B(2 * N, 5), X(2 * N, 5)
        include "fortran_arrays.inc"
    end subroutine double_real

    subroutine single_complex()
        integer, parameter :: wp = sp, element_type = DLU_COMPLEX_F32
        complex(wp) :: A(2 * N, 2 * N), LU(2 * N, 2 * N), B(2 * N, 5), X(2 * N, 5)
        include "fortran_arrays.inc"
    end subroutine single_complex

    subroutine double_complex()
        integer, parameter :: wp = dp, element_type = DLU_COMPLEX_F64
        complex(wp) :: A(2 * N, 2 * N), LU(2 * N, 2 * N), B(2 * N, 5), X(2 * N, 5)
        include "fortran_arrays.inc"
    end subroutine double_complex

    subroutine expect_refusal(status, cause)
        integer, intent(in) :: status
        character(len=*), intent(in) :: cause
        call expect(index(dlu_last_error(handle), cause) > 0, "a message with '" // cause // "'")
        call expect(status == DLU_BAD_ARGUMENT, "the status for " // cause)
    end subroutine expect_refusal

    subroutine failures()
        real(dp) :: A(3, 3), b(3), cube(3, 1, 2)
        integer :: ipiv(3), info, status
        type(dlu_matrix) :: kept
        A = 1
        b = 2
        call dlu_gesv(handle, A, ipiv, b(:2), info)
        call expect_refusal(info, "B's rows are 2, but A's are 3")
        call dlu_gesv(handle, A(:, :2), ipiv, b, status=status)
        call expect_refusal(status, "A's columns are 2")
        call dlu_gesv(handle, A, ipiv, cube, status=status)
        call expect_refusal(status, "neither a vector nor a matrix")
        call dlu_getrf(handle, A, ipiv(:2), status=status)
        call expect_refusal(status, "ipiv holds 2")
        call dlu_getrf(handle, A, ipiv, mode=9, status=status)
        call expect_refusal(status, "mode = 9")
        call dlu_copy(handle, A, dlu_matrix(type=DLU_F32, rows=3, cols=3, ld=3), status)
        call expect_refusal(status, "differ in type")
        call dlu_malloc(handle, kept, DLU_F64, -1, -1, status=status)
        call expect_refusal(status, "negative")

        call dlu_gesv(handle, A, ipiv, b, info, status=status)
        call expect(status == DLU_SINGULAR .and. info == 2 .and. all(abs(b - 2) <= 0), "a singular matrix")
        call dlu_gesv(handle, A(:0, :0), ipiv(:0), b(:0), info)
        call expect(len(dlu_last_error(handle)) + abs(info) == 0, "an empty system")
        call dlu_getrf(handle, A(:1, :), ipiv, mode=DLU_NATIVE, status=status)
        call expect(status == merge(DLU_OK, DLU_NO_GPU, has_gpu), "a wide matrix in native mode")
    end subroutine failures

    subroutine factors_stay_on_the_device(m)
        integer, intent(in) :: m
        complex(dp), allocatable :: A(:, :), before(:, :), after(:, :), X(:, :)
        real(dp), allocatable :: part(:, :)
        integer :: ipiv(m), status
        type(dlu_matrix) :: LU
        allocate (A(m, m), before(m, m), after(m, m), part(m, m))
        call random_number(part)
        A%re = 2 * part - 1
        call random_number(part)
        A%im = 2 * part - 1

        call dlu_malloc(handle, LU, DLU_COMPLEX_F64, m, m)
        call dlu_copy(handle, A, LU)
        call dlu_getrf(handle, LU, ipiv, status=status)
        call expect(status == DLU_OK, "getrf on the device")
        call dlu_copy(handle, LU, before)
        X = A(:, 1:1) + 1
        call dlu_getrs(handle, LU, ipiv, X(:, 1))
        call expect_solved(A, "N", X, A(:, 1:1) + 1, epsilon(part))

        mode = DLU_NATIVE
        call double_real()  ! other work on the GPU
        call dlu_trim(handle)

        X = A(:, :6) + 1
        call dlu_getrs(handle, LU, ipiv, X, "C")
        call expect_solved(A, "C", X, A(:, :6) + 1, epsilon(part))
        call dlu_copy(handle, LU, after)
        call expect(all(transfer(before, [0_int64]) == transfer(after, [0_int64])), "unchanged factors")
        call dlu_free(handle, LU)
    end subroutine factors_stay_on_the_device
end program fortran
