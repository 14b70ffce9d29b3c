! libdlu for Fortran 2018. docs/fortran.md describes it.
!
! Each routine exists once, for matrices given by their address. The procedures for arrays only take that
! address; their arguments are contiguous, so the compiler copies a section in and out.
module dlu
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_f_pointer, c_float, c_int, c_int32_t, &
        c_int64_t, c_loc, c_null_ptr, c_ptr, c_size_t, c_sizeof
    implicit none (type, external)
    private
    public :: dlu_create, dlu_destroy, dlu_trim, dlu_last_error
    public :: dlu_getrf, dlu_getrs, dlu_gesv, dlu_malloc, dlu_free, dlu_copy

    integer(c_int), parameter, public :: DLU_OK = 0, DLU_SINGULAR = 1, DLU_BAD_ARGUMENT = -1, &
        DLU_NO_MEMORY = -2, DLU_NO_GPU = -3, DLU_UNSUPPORTED = -4, DLU_GPU_ERROR = -5
    integer(c_int), parameter, public :: DLU_F32 = 1, DLU_F64 = 2, DLU_COMPLEX_F32 = 3, DLU_COMPLEX_F64 = 4
    integer(c_int), parameter, public :: DLU_AUTO = 0, DLU_NATIVE = 1, DLU_HYBRID = 2, DLU_CPU = 3
    integer(c_int), parameter, public :: DLU_DEVICE_MEMORY = 1, DLU_PINNED_MEMORY = 2
    integer(c_int), parameter, public :: DLU_CURRENT_DEVICE = -1

    type, public :: dlu_handle
        private
        type(c_ptr) :: c = c_null_ptr
        character(len=100) :: refusal = ""  ! why the latest call did not reach the C library
    end type dlu_handle

    ! A column-major matrix in any memory. It owns nothing.
    type, public :: dlu_matrix
        type(c_ptr) :: data = c_null_ptr
        integer(c_int) :: type = 0
        integer(c_int64_t) :: rows = 0, cols = 0, ld = 0
    end type dlu_matrix

    type, bind(c) :: options
        integer(c_int32_t) :: size = 0
        integer(c_int) :: mode = DLU_AUTO, layout = 0
        integer(c_int32_t) :: no_wait = 0
        type(c_ptr) :: stream = c_null_ptr
        integer(c_int64_t) :: max_device_bytes = 0, block_size = 0
    end type options

    interface dlu_getrf
        module procedure getrf, getrf_s, getrf_d, getrf_c, getrf_z
    end interface dlu_getrf

    interface dlu_getrs
        module procedure getrs, getrs_s, getrs_d, getrs_c, getrs_z
        module procedure getrs_kept_s, getrs_kept_d, getrs_kept_c, getrs_kept_z
    end interface dlu_getrs

    interface dlu_gesv
        module procedure gesv, gesv_s, gesv_d, gesv_c, gesv_z
    end interface dlu_gesv

    interface dlu_copy
        module procedure copy, copy_from_s, copy_from_d, copy_from_c, copy_from_z
        module procedure copy_to_s, copy_to_d, copy_to_c, copy_to_z
    end interface dlu_copy

    interface
        integer(c_int) function c_create(handle, device) bind(c, name="dlu_create")
            import
            implicit none (type, external)
            type(c_ptr), intent(out) :: handle
            integer(c_int), value :: device
        end function c_create

        subroutine c_destroy(handle) bind(c, name="dlu_destroy")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle
        end subroutine c_destroy

        integer(c_int) function c_trim(handle) bind(c, name="dlu_trim")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle
        end function c_trim

        type(c_ptr) function c_last_error(handle) bind(c, name="dlu_last_error")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle
        end function c_last_error

        integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
            import
            implicit none (type, external)
            type(c_ptr), value :: text
        end function c_strlen

        integer(c_int) function c_getrf(handle, type, m, n, A, lda, ipiv, info, chosen) &
            bind(c, name="dlu_getrf")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, A, ipiv
            integer(c_int), value :: type
            integer(c_int64_t), value :: m, n, lda
            integer(c_int32_t), intent(inout) :: info
            type(options), intent(in) :: chosen
        end function c_getrf

        integer(c_int) function c_getrs(handle, type, trans, n, nrhs, LU, lda, ipiv, B, ldb, info, chosen) &
            bind(c, name="dlu_getrs")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, LU, ipiv, B
            integer(c_int), value :: type, trans
            integer(c_int64_t), value :: n, nrhs, lda, ldb
            integer(c_int32_t), intent(inout) :: info
            type(options), intent(in) :: chosen
        end function c_getrs

        integer(c_int) function c_gesv(handle, type, n, nrhs, A, lda, ipiv, B, ldb, info, chosen) &
            bind(c, name="dlu_gesv")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, A, ipiv, B
            integer(c_int), value :: type
            integer(c_int64_t), value :: n, nrhs, lda, ldb
            integer(c_int32_t), intent(inout) :: info
            type(options), intent(in) :: chosen
        end function c_gesv

        integer(c_int) function c_malloc(handle, memory, bytes, data) bind(c, name="dlu_malloc")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle
            integer(c_int), value :: memory
            integer(c_int64_t), value :: bytes
            type(c_ptr), intent(out) :: data
        end function c_malloc

        integer(c_int) function c_free(handle, data) bind(c, name="dlu_free")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, data
        end function c_free

        integer(c_int) function c_copy(handle, type, m, n, A, lda, B, ldb, chosen) bind(c, name="dlu_copy")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, A, B, chosen
            integer(c_int), value :: type
            integer(c_int64_t), value :: m, n, lda, ldb
        end function c_copy
    end interface

contains

    subroutine dlu_create(handle, device, status)
        type(dlu_handle), intent(out) :: handle
        integer(c_int), intent(in), optional :: device
        integer(c_int), intent(out), optional :: status
        call report(c_create(handle%c, given_or(device, DLU_CURRENT_DEVICE)), status)
    end subroutine dlu_create

    subroutine dlu_destroy(handle)
        type(dlu_handle), intent(inout) :: handle
        call c_destroy(handle%c)
        handle = dlu_handle()
    end subroutine dlu_destroy

    subroutine dlu_trim(handle, status)
        type(dlu_handle), intent(inout) :: handle
        integer(c_int), intent(out), optional :: status
        handle%refusal = ""
        call report(c_trim(handle%c), status)
    end subroutine dlu_trim

    function dlu_last_error(handle) result(message)
        type(dlu_handle), intent(in) :: handle
        character(len=:), allocatable :: message
        character(kind=c_char), pointer :: letters(:)
        type(c_ptr) :: text
        message = trim(handle%refusal)
        if (message /= "") return
        text = c_last_error(handle%c)
        call c_f_pointer(text, letters, [c_strlen(text)])
        message = transfer(letters, repeat(" ", size(letters)))
    end function dlu_last_error

    subroutine dlu_malloc(handle, A, type, rows, cols, memory, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(out) :: A
        integer(c_int), intent(in) :: type, rows, cols
        integer(c_int), intent(in), optional :: memory
        integer(c_int), intent(out), optional :: status
        integer(c_int64_t), parameter :: ELEMENT_BYTES(DLU_F32:DLU_COMPLEX_F64) = [4, 8, 8, 16]
        integer(c_int) :: outcome
        A = dlu_matrix(c_null_ptr, type, rows, cols, rows)
        handle%refusal = ""
        if (type < DLU_F32 .or. type > DLU_COMPLEX_F64) handle%refusal = "type is not an element type"
        if (min(rows, cols) < 0) handle%refusal = "rows or cols is negative"
        if (A%rows * A%cols > 2_c_int64_t**56) handle%refusal = "rows times cols is more than 2^56"
        outcome = DLU_BAD_ARGUMENT
        if (handle%refusal == "") outcome = c_malloc(handle%c, given_or(memory, DLU_DEVICE_MEMORY), &
                                                     A%rows * A%cols * ELEMENT_BYTES(type), A%data)
        call report(outcome, status)
    end subroutine dlu_malloc

    subroutine dlu_free(handle, A, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(inout) :: A
        integer(c_int), intent(out), optional :: status
        handle%refusal = ""
        call report(c_free(handle%c, A%data), status)
        A = dlu_matrix()
    end subroutine dlu_free

    subroutine copy(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A, B
        integer(c_int), intent(out), optional :: status
        integer(c_int) :: outcome
        handle%refusal = mismatch(A, B)
        if (handle%refusal == "") handle%refusal = unless_equal("B's columns", B%cols, "A's", A%cols)
        outcome = DLU_BAD_ARGUMENT
        if (handle%refusal == "") outcome = c_copy(handle%c, A%type, A%rows, A%cols, A%data, A%ld, &
                                                   B%data, B%ld, c_null_ptr)
        call report(outcome, status)
    end subroutine copy

    subroutine getrf(handle, A, ipiv, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(inout), contiguous, target :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        integer(c_int) :: outcome, first_zero
        handle%refusal = too_few_pivots(A, ipiv)
        outcome = DLU_BAD_ARGUMENT
        first_zero = 0
        if (handle%refusal == "") outcome = c_getrf(handle%c, A%type, A%rows, A%cols, A%data, A%ld, &
                                                    address(ipiv), first_zero, options_for(mode))
        call report(outcome, status)
        call report(merge(outcome, first_zero, outcome < DLU_OK), info)
    end subroutine getrf

    subroutine getrs(handle, A, ipiv, B, trans, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A, B
        integer(c_int32_t), intent(in), contiguous, target :: ipiv(:)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        integer(c_int) :: outcome, first_zero, op
        op = iachar("N")
        if (present(trans)) op = iachar(trans) - merge(iachar("a") - iachar("A"), 0, scan(trans, "ntc") > 0)
        handle%refusal = unsolvable(A, ipiv, B)
        outcome = DLU_BAD_ARGUMENT
        first_zero = 0
        if (handle%refusal == "") outcome = c_getrs(handle%c, A%type, op, A%rows, B%cols, A%data, A%ld, &
                                                    address(ipiv), B%data, B%ld, first_zero, &
                                                    options_for(mode))
        call report(outcome, status)
        call report(merge(outcome, first_zero, outcome < DLU_OK), info)
    end subroutine getrs

    subroutine gesv(handle, A, ipiv, B, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A, B
        integer(c_int32_t), intent(inout), contiguous, target :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        integer(c_int) :: outcome, first_zero
        handle%refusal = unsolvable(A, ipiv, B)
        outcome = DLU_BAD_ARGUMENT
        first_zero = 0
        if (handle%refusal == "") outcome = c_gesv(handle%c, A%type, A%rows, B%cols, A%data, A%ld, &
                                                   address(ipiv), B%data, B%ld, first_zero, options_for(mode))
        call report(outcome, status)
        call report(merge(outcome, first_zero, outcome < DLU_OK), info)
    end subroutine gesv

    ! The checks that C cannot make. Each returns its complaint, or blanks.

    pure character(len=100) function unless_equal(name, count, other_name, other_count) result(complaint)
        character(len=*), intent(in) :: name, other_name
        integer(c_int64_t), intent(in) :: count, other_count
        complaint = ""
        if (count /= other_count) write (complaint, "(a, ' are ', i0, ', but ', a, ' are ', i0)") &
            name, count, other_name, other_count
    end function unless_equal

    pure character(len=100) function mismatch(A, B) result(complaint)
        type(dlu_matrix), intent(in) :: A, B
        complaint = unless_equal("B's rows", B%rows, "A's", A%rows)
        if (A%type /= B%type) complaint = "A and B differ in type"
        if (min(A%rows, A%cols, B%rows, B%cols) < 0) complaint = "an array is neither a vector nor a matrix"
    end function mismatch

    pure character(len=100) function too_few_pivots(A, ipiv) result(complaint)
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        complaint = ""
        if (size(ipiv) < min(A%rows, A%cols)) write (complaint, "('ipiv holds ', i0, ' pivots, not ', i0)") &
            size(ipiv), min(A%rows, A%cols)
    end function too_few_pivots

    pure character(len=100) function unsolvable(A, ipiv, B) result(complaint)
        type(dlu_matrix), intent(in) :: A, B
        integer(c_int32_t), intent(in) :: ipiv(:)
        complaint = unless_equal("A's columns", A%cols, "its rows", A%rows)
        if (complaint == "") complaint = mismatch(A, B)
        if (complaint == "") complaint = too_few_pivots(A, ipiv)
    end function unsolvable

    pure integer(c_int) function given_or(given, default)
        integer(c_int), intent(in), optional :: given
        integer(c_int), intent(in) :: default
        given_or = default
        if (present(given)) given_or = given
    end function given_or

    pure subroutine report(outcome, wanted)
        integer(c_int), intent(in) :: outcome
        integer(c_int), intent(out), optional :: wanted
        if (present(wanted)) wanted = outcome
    end subroutine report

    type(options) function options_for(mode) result(chosen)
        integer(c_int), intent(in), optional :: mode
        chosen = options(int(c_sizeof(chosen), c_int32_t), given_or(mode, DLU_AUTO))
    end function options_for

    type(c_ptr) function address(X)
        type(*), intent(in), target :: X(..)
        address = c_null_ptr
        if (size(X, kind=c_int64_t) > 0) address = c_loc(X)
    end function address

    ! Of a contiguous vector or matrix. Anything else gets a negative size.
    type(dlu_matrix) function view(X, type)
        type(*), intent(in), target :: X(..)
        integer(c_int), intent(in) :: type
        view = dlu_matrix(address(X), type, -1, 1, 0)
        if (rank(X) == 1 .or. rank(X) == 2) view%rows = size(X, 1, c_int64_t)
        if (rank(X) == 2) view%cols = size(X, 2, c_int64_t)
        view%ld = view%rows
    end function view

    subroutine getrf_s(handle, A, ipiv, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(inout), contiguous, target :: A(:, :)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrf(handle, view(A, DLU_F32), ipiv, info, mode, status)
    end subroutine getrf_s

    subroutine getrf_d(handle, A, ipiv, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(inout), contiguous, target :: A(:, :)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrf(handle, view(A, DLU_F64), ipiv, info, mode, status)
    end subroutine getrf_d

    subroutine getrf_c(handle, A, ipiv, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(inout), contiguous, target :: A(:, :)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrf(handle, view(A, DLU_COMPLEX_F32), ipiv, info, mode, status)
    end subroutine getrf_c

    subroutine getrf_z(handle, A, ipiv, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(inout), contiguous, target :: A(:, :)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrf(handle, view(A, DLU_COMPLEX_F64), ipiv, info, mode, status)
    end subroutine getrf_z

    subroutine getrs_s(handle, A, ipiv, B, trans, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), contiguous, target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        real(c_float), intent(inout), contiguous, target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrs_kept_s(handle, view(A, DLU_F32), ipiv, B, trans, info, mode, status)
    end subroutine getrs_s

    subroutine getrs_d(handle, A, ipiv, B, trans, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), contiguous, target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        real(c_double), intent(inout), contiguous, target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrs_kept_d(handle, view(A, DLU_F64), ipiv, B, trans, info, mode, status)
    end subroutine getrs_d

    subroutine getrs_c(handle, A, ipiv, B, trans, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), contiguous, target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_float), intent(inout), contiguous, target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrs_kept_c(handle, view(A, DLU_COMPLEX_F32), ipiv, B, trans, info, mode, status)
    end subroutine getrs_c

    subroutine getrs_z(handle, A, ipiv, B, trans, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), contiguous, target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_double), intent(inout), contiguous, target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrs_kept_z(handle, view(A, DLU_COMPLEX_F64), ipiv, B, trans, info, mode, status)
    end subroutine getrs_z

    subroutine getrs_kept_s(handle, A, ipiv, B, trans, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        real(c_float), intent(inout), contiguous, target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrs(handle, A, ipiv, view(B, DLU_F32), trans, info, mode, status)
    end subroutine getrs_kept_s

    subroutine getrs_kept_d(handle, A, ipiv, B, trans, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        real(c_double), intent(inout), contiguous, target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrs(handle, A, ipiv, view(B, DLU_F64), trans, info, mode, status)
    end subroutine getrs_kept_d

    subroutine getrs_kept_c(handle, A, ipiv, B, trans, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_float), intent(inout), contiguous, target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrs(handle, A, ipiv, view(B, DLU_COMPLEX_F32), trans, info, mode, status)
    end subroutine getrs_kept_c

    subroutine getrs_kept_z(handle, A, ipiv, B, trans, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_double), intent(inout), contiguous, target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call getrs(handle, A, ipiv, view(B, DLU_COMPLEX_F64), trans, info, mode, status)
    end subroutine getrs_kept_z

    subroutine gesv_s(handle, A, ipiv, B, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(inout), contiguous, target :: A(:, :), B(..)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call gesv(handle, view(A, DLU_F32), ipiv, view(B, DLU_F32), info, mode, status)
    end subroutine gesv_s

    subroutine gesv_d(handle, A, ipiv, B, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(inout), contiguous, target :: A(:, :), B(..)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call gesv(handle, view(A, DLU_F64), ipiv, view(B, DLU_F64), info, mode, status)
    end subroutine gesv_d

    subroutine gesv_c(handle, A, ipiv, B, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(inout), contiguous, target :: A(:, :), B(..)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call gesv(handle, view(A, DLU_COMPLEX_F32), ipiv, view(B, DLU_COMPLEX_F32), info, mode, status)
    end subroutine gesv_c

    subroutine gesv_z(handle, A, ipiv, B, info, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(inout), contiguous, target :: A(:, :), B(..)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode
        call gesv(handle, view(A, DLU_COMPLEX_F64), ipiv, view(B, DLU_COMPLEX_F64), info, mode, status)
    end subroutine gesv_z

    subroutine copy_from_s(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), contiguous, target :: A(..)
        type(dlu_matrix), intent(in) :: B
        integer(c_int), intent(out), optional :: status
        call copy(handle, view(A, DLU_F32), B, status)
    end subroutine copy_from_s

    subroutine copy_from_d(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), contiguous, target :: A(..)
        type(dlu_matrix), intent(in) :: B
        integer(c_int), intent(out), optional :: status
        call copy(handle, view(A, DLU_F64), B, status)
    end subroutine copy_from_d

    subroutine copy_from_c(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), contiguous, target :: A(..)
        type(dlu_matrix), intent(in) :: B
        integer(c_int), intent(out), optional :: status
        call copy(handle, view(A, DLU_COMPLEX_F32), B, status)
    end subroutine copy_from_c

    subroutine copy_from_z(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), contiguous, target :: A(..)
        type(dlu_matrix), intent(in) :: B
        integer(c_int), intent(out), optional :: status
        call copy(handle, view(A, DLU_COMPLEX_F64), B, status)
    end subroutine copy_from_z

    subroutine copy_to_s(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        real(c_float), intent(inout), contiguous, target :: B(..)
        integer(c_int), intent(out), optional :: status
        call copy(handle, A, view(B, DLU_F32), status)
    end subroutine copy_to_s

    subroutine copy_to_d(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        real(c_double), intent(inout), contiguous, target :: B(..)
        integer(c_int), intent(out), optional :: status
        call copy(handle, A, view(B, DLU_F64), status)
    end subroutine copy_to_d

    subroutine copy_to_c(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        complex(c_float), intent(inout), contiguous, target :: B(..)
        integer(c_int), intent(out), optional :: status
        call copy(handle, A, view(B, DLU_COMPLEX_F32), status)
    end subroutine copy_to_c

    subroutine copy_to_z(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        complex(c_double), intent(inout), contiguous, target :: B(..)
        integer(c_int), intent(out), optional :: status
        call copy(handle, A, view(B, DLU_COMPLEX_F64), status)
    end subroutine copy_to_z
end module dlu
