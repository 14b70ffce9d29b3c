! libdlu for Fortran 2018. docs/fortran.md describes it.
!
! Each routine exists once, for matrices given by their address. The procedures for arrays only take that
! address, of a copy if the array is not contiguous. They make the copy themselves, for each type: for a
! `contiguous` dummy, gfortran leaves it out when a section goes by an ASSOCIATE name.
module dlu
    use, intrinsic :: iso_c_binding, only: c_associated, c_char, c_double, c_f_pointer, c_float, c_funptr, &
        c_int, c_int32_t, c_int64_t, c_loc, c_null_funptr, c_null_ptr, c_ptr, c_size_t, c_sizeof
    implicit none (type, external)
    private
    public :: dlu_create, dlu_destroy, dlu_trim, dlu_last_error
    public :: dlu_getrf, dlu_getrs, dlu_gesv, dlu_malloc, dlu_free, dlu_copy
    public :: dlu_solve, dlu_factor, dlu_solve_factored, dlu_free_factors
    public :: dlu_lange, dlu_gecon, dlu_getri, dlu_logdet, dlu_getrf_batched, dlu_getrs_batched

    integer(c_int), parameter, public :: DLU_OK = 0, DLU_SINGULAR = 1, DLU_INACCURATE = 2, &
        DLU_BAD_ARGUMENT = -1, DLU_NO_MEMORY = -2, DLU_NO_GPU = -3, DLU_UNSUPPORTED = -4, DLU_GPU_ERROR = -5
    integer(c_int), parameter, public :: DLU_F32 = 1, DLU_F64 = 2, DLU_COMPLEX_F32 = 3, DLU_COMPLEX_F64 = 4
    integer(c_int), parameter, public :: DLU_AUTO = 0, DLU_NATIVE = 1, DLU_HYBRID = 2, DLU_CPU = 3
    integer(c_int), parameter, public :: DLU_FASTEST_ARITHMETIC = 0, DLU_NATIVE_ARITHMETIC = 1, &
        DLU_EMULATED_ARITHMETIC = 2
    integer(c_int), parameter, public :: DLU_DEVICE_MEMORY = 1, DLU_PINNED_MEMORY = 2
    integer(c_int), parameter, public :: DLU_CURRENT_DEVICE = -1
    real(c_double), parameter :: NAN = transfer(-1_c_int64_t, 0.0_c_double)  ! the result of a failed call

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

    type, public :: dlu_factors
        private
        type(c_ptr) :: c = c_null_ptr
        type(dlu_matrix) :: A = dlu_matrix()  ! only its type and shape
    end type dlu_factors

    type, bind(c), public :: dlu_report
        integer(c_int32_t), private :: size = 32
        integer(c_int32_t) :: iterations = 0
        real(c_double) :: rcond = 0, backward_error = 0
        integer(c_int) :: factor_type = 0
        integer(c_int32_t) :: scaled = 0
    end type dlu_report

    type, bind(c) :: options
        integer(c_int32_t) :: size = 0
        integer(c_int) :: mode = DLU_AUTO, layout = 0
        integer(c_int32_t) :: no_wait = 0
        type(c_ptr) :: stream = c_null_ptr
        integer(c_int64_t) :: max_device_bytes = 0, block_size = 0, threads = 0
        type(c_funptr) :: progress = c_null_funptr
        type(c_ptr) :: progress_context = c_null_ptr
        integer(c_int) :: arithmetic = DLU_FASTEST_ARITHMETIC
        integer(c_int32_t) :: no_pivoting = 0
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

    interface dlu_solve
        module procedure solve, solve_s, solve_d, solve_c, solve_z
    end interface dlu_solve

    interface dlu_factor
        module procedure factor, factor_s, factor_d, factor_c, factor_z
    end interface dlu_factor

    interface dlu_solve_factored
        module procedure solve_factored, solve_factored_s, solve_factored_d, solve_factored_c, &
            solve_factored_z
    end interface dlu_solve_factored

    interface dlu_lange
        module procedure lange, lange_s, lange_d, lange_c, lange_z
    end interface dlu_lange

    interface dlu_gecon
        module procedure gecon, gecon_s, gecon_d, gecon_c, gecon_z
    end interface dlu_gecon

    interface dlu_getri
        module procedure getri, getri_s, getri_d, getri_c, getri_z
    end interface dlu_getri

    interface dlu_logdet
        module procedure logdet, logdet_s, logdet_d, logdet_c, logdet_z
    end interface dlu_logdet

    interface dlu_getrf_batched
        module procedure getrf_batched, getrf_batched_s, getrf_batched_d, getrf_batched_c, getrf_batched_z
    end interface dlu_getrf_batched

    interface dlu_getrs_batched
        module procedure getrs_batched, getrs_batched_s, getrs_batched_d, getrs_batched_c, getrs_batched_z
    end interface dlu_getrs_batched

    interface dlu_copy
        module procedure copy, copy_from_s, copy_from_d, copy_from_c, copy_from_z
        module procedure copy_to_s, copy_to_d, copy_to_c, copy_to_z
    end interface dlu_copy

    interface view
        module procedure view_s, view_d, view_c, view_z
    end interface view

    interface copy_back
        module procedure copy_back_s, copy_back_d, copy_back_c, copy_back_z
    end interface copy_back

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
            type(c_ptr), value :: handle, A
            integer(c_int), value :: type
            integer(c_int64_t), value :: m, n, lda
            integer(c_int32_t), intent(inout) :: ipiv(min(m, n)), info
            type(options), intent(in) :: chosen
        end function c_getrf

        integer(c_int) function c_getrs(handle, type, trans, n, nrhs, LU, lda, ipiv, B, ldb, info, chosen) &
            bind(c, name="dlu_getrs")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, LU, B
            integer(c_int), value :: type, trans
            integer(c_int64_t), value :: n, nrhs, lda, ldb
            integer(c_int32_t), intent(in) :: ipiv(n)
            integer(c_int32_t), intent(inout) :: info
            type(options), intent(in) :: chosen
        end function c_getrs

        integer(c_int) function c_gesv(handle, type, n, nrhs, A, lda, ipiv, B, ldb, info, chosen) &
            bind(c, name="dlu_gesv")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, A, B
            integer(c_int), value :: type
            integer(c_int64_t), value :: n, nrhs, lda, ldb
            integer(c_int32_t), intent(inout) :: ipiv(n), info
            type(options), intent(in) :: chosen
        end function c_gesv

        integer(c_int) function c_solve(handle, type, trans, n, nrhs, A, lda, B, ldb, X, ldx, report, &
            chosen) bind(c, name="dlu_solve")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, A, B, X
            integer(c_int), value :: type, trans
            integer(c_int64_t), value :: n, nrhs, lda, ldb, ldx
            type(dlu_report), intent(inout), optional :: report
            type(options), intent(in) :: chosen
        end function c_solve

        integer(c_int) function c_factor(handle, type, n, A, lda, factors, report, chosen) &
            bind(c, name="dlu_factor")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, A
            integer(c_int), value :: type
            integer(c_int64_t), value :: n, lda
            type(c_ptr), intent(inout) :: factors
            type(dlu_report), intent(inout), optional :: report
            type(options), intent(in) :: chosen
        end function c_factor

        integer(c_int) function c_solve_factored(handle, factors, trans, nrhs, B, ldb, X, ldx, report, &
            chosen) bind(c, name="dlu_solve_factored")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, factors, B, X
            integer(c_int), value :: trans
            integer(c_int64_t), value :: nrhs, ldb, ldx
            type(dlu_report), intent(inout), optional :: report
            type(options), intent(in) :: chosen
        end function c_solve_factored

        integer(c_int) function c_free_factors(handle, factors) bind(c, name="dlu_free_factors")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, factors
        end function c_free_factors

        integer(c_int) function c_lange(handle, type, norm, m, n, A, lda, anorm, chosen) &
            bind(c, name="dlu_lange")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, A
            integer(c_int), value :: type, norm
            integer(c_int64_t), value :: m, n, lda
            real(c_double), intent(inout) :: anorm
            type(options), intent(in) :: chosen
        end function c_lange

        integer(c_int) function c_gecon(handle, type, norm, n, LU, lda, anorm, rcond, chosen) &
            bind(c, name="dlu_gecon")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, LU
            integer(c_int), value :: type, norm
            integer(c_int64_t), value :: n, lda
            real(c_double), value :: anorm
            real(c_double), intent(inout) :: rcond
            type(options), intent(in) :: chosen
        end function c_gecon

        integer(c_int) function c_getri(handle, type, n, LU, lda, ipiv, info, chosen) &
            bind(c, name="dlu_getri")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, LU
            integer(c_int), value :: type
            integer(c_int64_t), value :: n, lda
            integer(c_int32_t), intent(in) :: ipiv(n)
            integer(c_int32_t), intent(inout) :: info
            type(options), intent(in) :: chosen
        end function c_getri

        integer(c_int) function c_logdet(handle, type, n, LU, lda, ipiv, sign, log_abs, chosen) &
            bind(c, name="dlu_logdet")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, LU, sign
            integer(c_int), value :: type
            integer(c_int64_t), value :: n, lda
            integer(c_int32_t), intent(in) :: ipiv(n)
            real(c_double), intent(inout) :: log_abs
            type(options), intent(in) :: chosen
        end function c_logdet

        integer(c_int) function c_getrf_batched(handle, type, m, n, A, lda, stride, ipiv, info, count, &
            chosen) bind(c, name="dlu_getrf_batched")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, A
            integer(c_int), value :: type
            integer(c_int64_t), value :: m, n, lda, stride, count
            integer(c_int32_t), intent(inout) :: ipiv(min(m, n), count), info(count)
            type(options), intent(in) :: chosen
        end function c_getrf_batched

        integer(c_int) function c_getrs_batched(handle, type, trans, n, nrhs, LU, lda, stride_lu, ipiv, B, &
            ldb, stride_b, info, count, chosen) bind(c, name="dlu_getrs_batched")
            import
            implicit none (type, external)
            type(c_ptr), value :: handle, LU, B
            integer(c_int), value :: type, trans
            integer(c_int64_t), value :: n, nrhs, lda, stride_lu, ldb, stride_b, count
            integer(c_int32_t), intent(in) :: ipiv(n, count)
            integer(c_int32_t), intent(inout) :: info(count)
            type(options), intent(in) :: chosen
        end function c_getrs_batched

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
        integer(c_int) :: outcome
        outcome = c_create(handle%c, given_or(device, DLU_CURRENT_DEVICE))
        call conclude(handle, "dlu_create", outcome, status)
    end subroutine dlu_create

    subroutine dlu_destroy(handle)
        type(dlu_handle), intent(inout) :: handle
        call c_destroy(handle%c)
        handle = dlu_handle()
    end subroutine dlu_destroy

    subroutine dlu_trim(handle, status)
        type(dlu_handle), intent(inout) :: handle
        integer(c_int), intent(out), optional :: status
        integer(c_int) :: outcome
        handle%refusal = ""
        outcome = c_trim(handle%c)
        call conclude(handle, "dlu_trim", outcome, status)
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
        call conclude(handle, "dlu_malloc", outcome, status)
    end subroutine dlu_malloc

    subroutine dlu_free(handle, A, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(inout) :: A
        integer(c_int), intent(out), optional :: status
        integer(c_int) :: outcome
        handle%refusal = ""
        outcome = c_free(handle%c, A%data)
        call conclude(handle, "dlu_free", outcome, status)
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
        call conclude(handle, "dlu_copy", outcome, status)
    end subroutine copy

    subroutine getrf(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        integer(c_int) :: outcome, first_zero
        handle%refusal = too_few_pivots(A, ipiv)
        outcome = DLU_BAD_ARGUMENT
        first_zero = 0
        if (handle%refusal == "") outcome = c_getrf(handle%c, A%type, A%rows, A%cols, A%data, A%ld, &
            ipiv, first_zero, options_for(mode, arithmetic, no_pivoting))
        call conclude(handle, "dlu_getrf", outcome, status, present(info))
        if (present(info)) info = merge(outcome, first_zero, outcome < DLU_OK)
    end subroutine getrf

    subroutine getrs(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A, B
        integer(c_int32_t), intent(in) :: ipiv(:)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        integer(c_int) :: outcome, first_zero
        handle%refusal = unsolvable(A, ipiv, B)
        outcome = DLU_BAD_ARGUMENT
        first_zero = 0
        if (handle%refusal == "") outcome = c_getrs(handle%c, A%type, letter(trans, "N"), A%rows, B%cols, &
            A%data, A%ld, ipiv, B%data, B%ld, first_zero, options_for(mode, arithmetic))
        call conclude(handle, "dlu_getrs", outcome, status, present(info))
        if (present(info)) info = merge(outcome, first_zero, outcome < DLU_OK)
    end subroutine getrs

    subroutine gesv(handle, A, ipiv, B, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A, B
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        integer(c_int) :: outcome, first_zero
        handle%refusal = unsolvable(A, ipiv, B)
        outcome = DLU_BAD_ARGUMENT
        first_zero = 0
        if (handle%refusal == "") outcome = c_gesv(handle%c, A%type, A%rows, B%cols, A%data, A%ld, &
            ipiv, B%data, B%ld, first_zero, options_for(mode, arithmetic, no_pivoting))
        call conclude(handle, "dlu_gesv", outcome, status, present(info))
        if (present(info)) info = merge(outcome, first_zero, outcome < DLU_OK)
    end subroutine gesv

    subroutine solve(handle, A, B, X, trans, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A, B, X
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        integer(c_int) :: outcome
        handle%refusal = unless_square(A)
        if (handle%refusal == "") handle%refusal = misfit(A, B, X)
        outcome = DLU_BAD_ARGUMENT
        if (handle%refusal == "") outcome = c_solve(handle%c, A%type, letter(trans, "N"), A%rows, B%cols, &
            A%data, A%ld, B%data, B%ld, X%data, X%ld, report, options_for(mode, arithmetic, no_pivoting))
        call conclude(handle, "dlu_solve", outcome, status)
    end subroutine solve

    subroutine factor(handle, A, factors, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        type(dlu_factors), intent(inout) :: factors
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        integer(c_int) :: outcome
        call dlu_free_factors(handle, factors, outcome)
        if (outcome == DLU_OK) then
            handle%refusal = unless_square(A)
            outcome = DLU_BAD_ARGUMENT
            if (handle%refusal == "") outcome = c_factor(handle%c, A%type, A%rows, A%data, A%ld, factors%c, &
                report, options_for(mode, arithmetic, no_pivoting))
            factors%A = dlu_matrix(c_null_ptr, A%type, A%rows, A%cols)
        end if
        call conclude(handle, "dlu_factor", outcome, status)
    end subroutine factor

    subroutine solve_factored(handle, factors, B, X, trans, report, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: B, X
        type(dlu_factors), intent(inout) :: factors
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        integer(c_int) :: outcome
        handle%refusal = misfit(factors%A, B, X)
        if (.not. c_associated(factors%c)) handle%refusal = "factors holds no matrix"
        outcome = DLU_BAD_ARGUMENT
        if (handle%refusal == "") outcome = c_solve_factored(handle%c, factors%c, letter(trans, "N"), &
            B%cols, B%data, B%ld, X%data, X%ld, report, options_for(mode, arithmetic))
        call conclude(handle, "dlu_solve_factored", outcome, status)
    end subroutine solve_factored

    subroutine dlu_free_factors(handle, factors, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_factors), intent(inout) :: factors
        integer(c_int), intent(out), optional :: status
        integer(c_int) :: outcome
        handle%refusal = ""
        outcome = c_free_factors(handle%c, factors%c)
        call conclude(handle, "dlu_free_factors", outcome, status)
        if (outcome /= DLU_BAD_ARGUMENT) factors = dlu_factors()  ! the wrong handle frees nothing
    end subroutine dlu_free_factors

    subroutine lange(handle, A, anorm, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        real(c_double), intent(out) :: anorm
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        integer(c_int) :: outcome
        handle%refusal = ""
        anorm = NAN
        outcome = c_lange(handle%c, A%type, letter(norm, "1"), A%rows, A%cols, A%data, A%ld, anorm, &
            options_for(mode))
        call conclude(handle, "dlu_lange", outcome, status)
    end subroutine lange

    subroutine gecon(handle, A, anorm, rcond, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        real(c_double), intent(in) :: anorm
        real(c_double), intent(out) :: rcond
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        integer(c_int) :: outcome
        handle%refusal = unless_square(A)
        outcome = DLU_BAD_ARGUMENT
        rcond = NAN
        if (handle%refusal == "") outcome = c_gecon(handle%c, A%type, letter(norm, "1"), A%rows, A%data, &
            A%ld, anorm, rcond, options_for(mode))
        call conclude(handle, "dlu_gecon", outcome, status, outcome == DLU_SINGULAR)
    end subroutine gecon

    subroutine getri(handle, A, ipiv, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        integer(c_int) :: outcome, first_zero
        handle%refusal = unsolvable(A, ipiv, A)
        outcome = DLU_BAD_ARGUMENT
        first_zero = 0
        if (handle%refusal == "") outcome = c_getri(handle%c, A%type, A%rows, A%data, A%ld, ipiv, &
            first_zero, options_for(mode, arithmetic))
        call conclude(handle, "dlu_getri", outcome, status, present(info))
        if (present(info)) info = merge(outcome, first_zero, outcome < DLU_OK)
    end subroutine getri

    subroutine logdet(handle, A, ipiv, sign, log_abs, mode, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_double), intent(out) :: sign
        real(c_double), intent(out) :: log_abs
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        complex(c_float), target :: single_sign
        complex(c_double), target :: double_sign
        integer(c_int) :: outcome
        logical :: single
        handle%refusal = unsolvable(A, ipiv, A)
        outcome = DLU_BAD_ARGUMENT
        single = A%type == DLU_F32 .or. A%type == DLU_COMPLEX_F32
        single_sign = 0  ! a real type leaves the imaginary part
        double_sign = 0
        log_abs = NAN
        if (handle%refusal == "") outcome = c_logdet(handle%c, A%type, A%rows, A%data, A%ld, ipiv, &
            merge(c_loc(single_sign), c_loc(double_sign), single), log_abs, options_for(mode))
        sign = single_sign + double_sign
        call conclude(handle, "dlu_logdet", outcome, status, outcome == DLU_SINGULAR)
    end subroutine logdet

    subroutine getrf_batched(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(inout) :: ipiv(:, :)
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        integer(c_int32_t), allocatable :: first_zeros(:)
        type(dlu_matrix) :: A1
        integer(c_int) :: outcome
        A1 = first_member(A, ipiv)
        handle%refusal = unbatched(A1, ipiv, info)
        outcome = DLU_BAD_ARGUMENT
        first_zeros = spread(outcome, 1, size(ipiv, 2))
        if (handle%refusal == "") outcome = c_getrf_batched(handle%c, A%type, A1%rows, A1%cols, A%data, &
            A%ld, A%ld * A1%cols, ipiv, first_zeros, size(ipiv, 2, c_int64_t), &
            options_for(mode, arithmetic, no_pivoting))
        call conclude(handle, "dlu_getrf_batched", outcome, status, present(info))
        call tell_each(outcome, first_zeros, info)
    end subroutine getrf_batched

    subroutine getrs_batched(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A, B
        integer(c_int32_t), intent(in) :: ipiv(:, :)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        integer(c_int32_t), allocatable :: first_zeros(:)
        type(dlu_matrix) :: A1, B1
        integer(c_int) :: outcome
        A1 = first_member(A, ipiv)
        B1 = first_member(B, ipiv)
        handle%refusal = unbatched(A1, ipiv, info)
        if (B1%rows < 0) handle%refusal = "B does not have one member for each column of ipiv"
        if (handle%refusal == "") handle%refusal = unless_square(A1)
        if (handle%refusal == "") handle%refusal = mismatch(A1, B1)
        outcome = DLU_BAD_ARGUMENT
        first_zeros = spread(outcome, 1, size(ipiv, 2))
        if (handle%refusal == "") outcome = c_getrs_batched(handle%c, A%type, letter(trans, "N"), A1%rows, &
            B1%cols, A%data, A%ld, A%ld * A1%cols, ipiv, B%data, B%ld, B%ld * B1%cols, &
            first_zeros, size(ipiv, 2, c_int64_t), options_for(mode, arithmetic))
        call conclude(handle, "dlu_getrs_batched", outcome, status, present(info))
        call tell_each(outcome, first_zeros, info)
    end subroutine getrs_batched

    ! The checks that C cannot make. Each returns its complaint, or blanks.

    pure character(len=100) function unless_equal(name, count, other_name, other_count) result(complaint)
        character(len=*), intent(in) :: name, other_name
        integer(c_int64_t), intent(in) :: count, other_count
        complaint = ""
        if (count /= other_count) write (complaint, "(a, ' are ', i0, ', but ', a, ' are ', i0)") &
            name, count, other_name, other_count
    end function unless_equal

    pure character(len=100) function unless_square(A) result(complaint)
        type(dlu_matrix), intent(in) :: A
        complaint = unless_equal("A's columns", A%cols, "its rows", A%rows)
    end function unless_square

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
        complaint = unless_square(A)
        if (complaint == "") complaint = mismatch(A, B)
        if (complaint == "") complaint = too_few_pivots(A, ipiv)
    end function unsolvable

    pure character(len=100) function misfit(A, B, X) result(complaint)
        type(dlu_matrix), intent(in) :: A, B, X
        complaint = mismatch(A, B)
        if (complaint == "") complaint = unless_equal("X's rows", X%rows, "B's", B%rows)
        if (complaint == "") complaint = unless_equal("X's columns", X%cols, "B's", B%cols)
        if (X%type /= B%type) complaint = "B and X differ in type"
    end function misfit

    pure character(len=100) function unbatched(A1, ipiv, info) result(complaint)
        type(dlu_matrix), intent(in) :: A1
        integer(c_int32_t), intent(in) :: ipiv(:, :)
        integer(c_int), intent(in), optional :: info(:)
        complaint = ""
        if (size(ipiv, 2) > 0) complaint = unless_equal("ipiv's rows", size(ipiv, 1, c_int64_t), &
            "a member's pivots", min(A1%rows, A1%cols))
        if (A1%rows < 0) complaint = "A does not have one member for each column of ipiv"
        if (complaint == "" .and. present(info)) complaint = unless_equal("info's entries", &
            size(info, kind=c_int64_t), "the members", size(ipiv, 2, c_int64_t))
    end function unbatched

    pure integer(c_int) function letter(given, default)
        character, intent(in), optional :: given
        character, intent(in) :: default
        letter = iachar(default)
        if (present(given)) letter = iachar(given) - merge(iachar("a") - iachar("A"), 0, &
            scan(given, "ntci") > 0)
    end function letter

    pure integer(c_int) function given_or(given, default)
        integer(c_int), intent(in), optional :: given
        integer(c_int), intent(in) :: default
        given_or = default
        if (present(given)) given_or = given
    end function given_or

    ! As with Fortran's own statements, a failure that the caller has no way to see stops the program.
    subroutine conclude(handle, name, outcome, status, shows_in_results)
        type(dlu_handle), intent(in) :: handle
        character(len=*), intent(in) :: name
        integer(c_int), intent(in) :: outcome
        integer(c_int), intent(out), optional :: status
        logical, intent(in), optional :: shows_in_results
        character(len=:), allocatable :: message
        if (present(status)) status = outcome
        if (present(status) .or. outcome == DLU_OK) return
        if (present(shows_in_results)) then
            if (shows_in_results) return
        end if
        message = name // ": " // dlu_last_error(handle)
        error stop message
    end subroutine conclude

    ! first_zeros starts as DLU_BAD_ARGUMENT throughout, since that status may also be one member's alone.
    pure subroutine tell_each(outcome, first_zeros, info)
        integer(c_int), intent(in) :: outcome, first_zeros(:)
        integer(c_int), intent(out), optional :: info(:)
        if (.not. present(info)) return
        info = outcome
        if (outcome >= DLU_BAD_ARGUMENT .and. size(info) == size(first_zeros)) info = first_zeros
    end subroutine tell_each

    type(options) function options_for(mode, arithmetic, no_pivoting) result(chosen)
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        chosen = options(int(c_sizeof(chosen), c_int32_t), given_or(mode, DLU_AUTO))
        chosen%arithmetic = given_or(arithmetic, DLU_FASTEST_ARITHMETIC)
        if (present(no_pivoting)) chosen%no_pivoting = merge(1, 0, no_pivoting)
    end function options_for

    type(c_ptr) function address(X)
        type(*), intent(in), target :: X(..)
        address = c_null_ptr
        if (size(X, kind=c_int64_t) > 0) address = c_loc(X)
    end function address

    integer(c_int64_t) function extent(X, dimension)
        type(*), intent(in) :: X(..)
        integer, intent(in) :: dimension
        extent = 1
        if (dimension <= rank(X)) extent = size(X, dimension, c_int64_t)
    end function extent

    ! Of a contiguous vector or matrix. Any other rank gets a negative size.
    type(dlu_matrix) function as_matrix(X, type) result(M)
        type(*), intent(in), target :: X(..)
        integer(c_int), intent(in) :: type
        M = dlu_matrix(address(X), type, -1, extent(X, 2), 0)
        if (rank(X) == 1 .or. rank(X) == 2) M%rows = extent(X, 1)
        M%ld = M%rows
    end function as_matrix

    ! X's vectors or matrices, side by side. Unless each has a column of ipiv, they get a negative size.
    type(dlu_matrix) function batch(X, view_of_X, ipiv)
        type(*), intent(in) :: X(..)
        type(dlu_matrix), intent(in) :: view_of_X
        integer(c_int32_t), intent(in) :: ipiv(:, :)
        batch = dlu_matrix(view_of_X%data, view_of_X%type, -1, size(ipiv, 2), 0)
        if (rank(X) /= 2 .and. rank(X) /= 3) return
        if (size(X, rank(X)) == size(ipiv, 2)) batch%rows = extent(X, 1)
        if (rank(X) == 3) batch%cols = batch%cols * extent(X, 2)
        batch%ld = batch%rows
    end function batch

    pure type(dlu_matrix) function first_member(A, ipiv) result(A1)
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:, :)
        A1 = A
        A1%cols = A%cols / max(size(ipiv, 2), 1)
        if (size(ipiv, 2) == 0) A1%rows = min(A%rows, A1%cols)
        if (A1%cols * size(ipiv, 2) /= A%cols) A1%rows = -1
    end function first_member

    type(dlu_matrix) function view_s(X, copy) result(M)
        real(c_float), intent(in), target :: X(..)
        real(c_float), allocatable, intent(out), target :: copy(:, :, :)
        M = as_matrix(X, DLU_F32)
        if (is_contiguous(X)) return
        allocate (copy(extent(X, 1), extent(X, 2), extent(X, 3)))
        select rank (X)
        rank (1)
            copy(:, 1, 1) = X
        rank (2)
            copy(:, :, 1) = X
        rank (3)
            copy(:, :, :) = X
        end select
        M%data = address(copy)
    end function view_s

    type(dlu_matrix) function view_d(X, copy) result(M)
        real(c_double), intent(in), target :: X(..)
        real(c_double), allocatable, intent(out), target :: copy(:, :, :)
        M = as_matrix(X, DLU_F64)
        if (is_contiguous(X)) return
        allocate (copy(extent(X, 1), extent(X, 2), extent(X, 3)))
        select rank (X)
        rank (1)
            copy(:, 1, 1) = X
        rank (2)
            copy(:, :, 1) = X
        rank (3)
            copy(:, :, :) = X
        end select
        M%data = address(copy)
    end function view_d

    type(dlu_matrix) function view_c(X, copy) result(M)
        complex(c_float), intent(in), target :: X(..)
        complex(c_float), allocatable, intent(out), target :: copy(:, :, :)
        M = as_matrix(X, DLU_COMPLEX_F32)
        if (is_contiguous(X)) return
        allocate (copy(extent(X, 1), extent(X, 2), extent(X, 3)))
        select rank (X)
        rank (1)
            copy(:, 1, 1) = X
        rank (2)
            copy(:, :, 1) = X
        rank (3)
            copy(:, :, :) = X
        end select
        M%data = address(copy)
    end function view_c

    type(dlu_matrix) function view_z(X, copy) result(M)
        complex(c_double), intent(in), target :: X(..)
        complex(c_double), allocatable, intent(out), target :: copy(:, :, :)
        M = as_matrix(X, DLU_COMPLEX_F64)
        if (is_contiguous(X)) return
        allocate (copy(extent(X, 1), extent(X, 2), extent(X, 3)))
        select rank (X)
        rank (1)
            copy(:, 1, 1) = X
        rank (2)
            copy(:, :, 1) = X
        rank (3)
            copy(:, :, :) = X
        end select
        M%data = address(copy)
    end function view_z

    subroutine copy_back_s(X, copy)
        real(c_float), intent(inout) :: X(..)
        real(c_float), allocatable, intent(in) :: copy(:, :, :)
        if (.not. allocated(copy)) return
        select rank (X)
        rank (1)
            X = copy(:, 1, 1)
        rank (2)
            X = copy(:, :, 1)
        rank (3)
            X = copy
        end select
    end subroutine copy_back_s

    subroutine copy_back_d(X, copy)
        real(c_double), intent(inout) :: X(..)
        real(c_double), allocatable, intent(in) :: copy(:, :, :)
        if (.not. allocated(copy)) return
        select rank (X)
        rank (1)
            X = copy(:, 1, 1)
        rank (2)
            X = copy(:, :, 1)
        rank (3)
            X = copy
        end select
    end subroutine copy_back_d

    subroutine copy_back_c(X, copy)
        complex(c_float), intent(inout) :: X(..)
        complex(c_float), allocatable, intent(in) :: copy(:, :, :)
        if (.not. allocated(copy)) return
        select rank (X)
        rank (1)
            X = copy(:, 1, 1)
        rank (2)
            X = copy(:, :, 1)
        rank (3)
            X = copy
        end select
    end subroutine copy_back_c

    subroutine copy_back_z(X, copy)
        complex(c_double), intent(inout) :: X(..)
        complex(c_double), allocatable, intent(in) :: copy(:, :, :)
        if (.not. allocated(copy)) return
        select rank (X)
        rank (1)
            X = copy(:, 1, 1)
        rank (2)
            X = copy(:, :, 1)
        rank (3)
            X = copy
        end select
    end subroutine copy_back_z

    subroutine getrf_s(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(inout), target :: A(:, :)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_float), allocatable, target :: A_copy(:, :, :)
        call getrf(handle, view(A, A_copy), ipiv, info, mode, status, arithmetic, no_pivoting)
        call copy_back(A, A_copy)
    end subroutine getrf_s

    subroutine getrf_d(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(inout), target :: A(:, :)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_double), allocatable, target :: A_copy(:, :, :)
        call getrf(handle, view(A, A_copy), ipiv, info, mode, status, arithmetic, no_pivoting)
        call copy_back(A, A_copy)
    end subroutine getrf_d

    subroutine getrf_c(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(inout), target :: A(:, :)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_float), allocatable, target :: A_copy(:, :, :)
        call getrf(handle, view(A, A_copy), ipiv, info, mode, status, arithmetic, no_pivoting)
        call copy_back(A, A_copy)
    end subroutine getrf_c

    subroutine getrf_z(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(inout), target :: A(:, :)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_double), allocatable, target :: A_copy(:, :, :)
        call getrf(handle, view(A, A_copy), ipiv, info, mode, status, arithmetic, no_pivoting)
        call copy_back(A, A_copy)
    end subroutine getrf_z

    subroutine getrs_s(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        real(c_float), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_float), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call getrs(handle, view(A, A_copy), ipiv, view(B, B_copy), trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_s

    subroutine getrs_d(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        real(c_double), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_double), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call getrs(handle, view(A, A_copy), ipiv, view(B, B_copy), trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_d

    subroutine getrs_c(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_float), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_float), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call getrs(handle, view(A, A_copy), ipiv, view(B, B_copy), trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_c

    subroutine getrs_z(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_double), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_double), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call getrs(handle, view(A, A_copy), ipiv, view(B, B_copy), trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_z

    subroutine getrs_kept_s(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        real(c_float), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_float), allocatable, target :: B_copy(:, :, :)
        call getrs(handle, A, ipiv, view(B, B_copy), trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_kept_s

    subroutine getrs_kept_d(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        real(c_double), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_double), allocatable, target :: B_copy(:, :, :)
        call getrs(handle, A, ipiv, view(B, B_copy), trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_kept_d

    subroutine getrs_kept_c(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_float), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_float), allocatable, target :: B_copy(:, :, :)
        call getrs(handle, A, ipiv, view(B, B_copy), trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_kept_c

    subroutine getrs_kept_z(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_double), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_double), allocatable, target :: B_copy(:, :, :)
        call getrs(handle, A, ipiv, view(B, B_copy), trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_kept_z

    subroutine gesv_s(handle, A, ipiv, B, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(inout), target :: A(:, :), B(..)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_float), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call gesv(handle, view(A, A_copy), ipiv, view(B, B_copy), info, mode, status, arithmetic, no_pivoting)
        call copy_back(A, A_copy)
        call copy_back(B, B_copy)
    end subroutine gesv_s

    subroutine gesv_d(handle, A, ipiv, B, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(inout), target :: A(:, :), B(..)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_double), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call gesv(handle, view(A, A_copy), ipiv, view(B, B_copy), info, mode, status, arithmetic, no_pivoting)
        call copy_back(A, A_copy)
        call copy_back(B, B_copy)
    end subroutine gesv_d

    subroutine gesv_c(handle, A, ipiv, B, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(inout), target :: A(:, :), B(..)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_float), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call gesv(handle, view(A, A_copy), ipiv, view(B, B_copy), info, mode, status, arithmetic, no_pivoting)
        call copy_back(A, A_copy)
        call copy_back(B, B_copy)
    end subroutine gesv_c

    subroutine gesv_z(handle, A, ipiv, B, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(inout), target :: A(:, :), B(..)
        integer(c_int32_t), intent(inout) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_double), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call gesv(handle, view(A, A_copy), ipiv, view(B, B_copy), info, mode, status, arithmetic, no_pivoting)
        call copy_back(A, A_copy)
        call copy_back(B, B_copy)
    end subroutine gesv_z

    subroutine solve_s(handle, A, B, X, trans, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), target :: A(:, :), B(..)
        real(c_float), intent(inout), target :: X(..)
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_float), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :), X_copy(:, :, :)
        call solve(handle, view(A, A_copy), view(B, B_copy), view(X, X_copy), trans, report, mode, status, &
            arithmetic, no_pivoting)
        call copy_back(X, X_copy)
    end subroutine solve_s

    subroutine solve_d(handle, A, B, X, trans, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), target :: A(:, :), B(..)
        real(c_double), intent(inout), target :: X(..)
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_double), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :), X_copy(:, :, :)
        call solve(handle, view(A, A_copy), view(B, B_copy), view(X, X_copy), trans, report, mode, status, &
            arithmetic, no_pivoting)
        call copy_back(X, X_copy)
    end subroutine solve_d

    subroutine solve_c(handle, A, B, X, trans, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), target :: A(:, :), B(..)
        complex(c_float), intent(inout), target :: X(..)
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_float), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :), X_copy(:, :, :)
        call solve(handle, view(A, A_copy), view(B, B_copy), view(X, X_copy), trans, report, mode, status, &
            arithmetic, no_pivoting)
        call copy_back(X, X_copy)
    end subroutine solve_c

    subroutine solve_z(handle, A, B, X, trans, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), target :: A(:, :), B(..)
        complex(c_double), intent(inout), target :: X(..)
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_double), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :), X_copy(:, :, :)
        call solve(handle, view(A, A_copy), view(B, B_copy), view(X, X_copy), trans, report, mode, status, &
            arithmetic, no_pivoting)
        call copy_back(X, X_copy)
    end subroutine solve_z

    subroutine factor_s(handle, A, factors, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), target :: A(:, :)
        type(dlu_factors), intent(inout) :: factors
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_float), allocatable, target :: A_copy(:, :, :)
        call factor(handle, view(A, A_copy), factors, report, mode, status, arithmetic, no_pivoting)
    end subroutine factor_s

    subroutine factor_d(handle, A, factors, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), target :: A(:, :)
        type(dlu_factors), intent(inout) :: factors
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_double), allocatable, target :: A_copy(:, :, :)
        call factor(handle, view(A, A_copy), factors, report, mode, status, arithmetic, no_pivoting)
    end subroutine factor_d

    subroutine factor_c(handle, A, factors, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), target :: A(:, :)
        type(dlu_factors), intent(inout) :: factors
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_float), allocatable, target :: A_copy(:, :, :)
        call factor(handle, view(A, A_copy), factors, report, mode, status, arithmetic, no_pivoting)
    end subroutine factor_c

    subroutine factor_z(handle, A, factors, report, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), target :: A(:, :)
        type(dlu_factors), intent(inout) :: factors
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_double), allocatable, target :: A_copy(:, :, :)
        call factor(handle, view(A, A_copy), factors, report, mode, status, arithmetic, no_pivoting)
    end subroutine factor_z

    subroutine solve_factored_s(handle, factors, B, X, trans, report, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_factors), intent(inout) :: factors
        real(c_float), intent(in), target :: B(..)
        real(c_float), intent(inout), target :: X(..)
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_float), allocatable, target :: B_copy(:, :, :), X_copy(:, :, :)
        call solve_factored(handle, factors, view(B, B_copy), view(X, X_copy), trans, report, mode, status, &
            arithmetic)
        call copy_back(X, X_copy)
    end subroutine solve_factored_s

    subroutine solve_factored_d(handle, factors, B, X, trans, report, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_factors), intent(inout) :: factors
        real(c_double), intent(in), target :: B(..)
        real(c_double), intent(inout), target :: X(..)
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_double), allocatable, target :: B_copy(:, :, :), X_copy(:, :, :)
        call solve_factored(handle, factors, view(B, B_copy), view(X, X_copy), trans, report, mode, status, &
            arithmetic)
        call copy_back(X, X_copy)
    end subroutine solve_factored_d

    subroutine solve_factored_c(handle, factors, B, X, trans, report, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_factors), intent(inout) :: factors
        complex(c_float), intent(in), target :: B(..)
        complex(c_float), intent(inout), target :: X(..)
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_float), allocatable, target :: B_copy(:, :, :), X_copy(:, :, :)
        call solve_factored(handle, factors, view(B, B_copy), view(X, X_copy), trans, report, mode, status, &
            arithmetic)
        call copy_back(X, X_copy)
    end subroutine solve_factored_c

    subroutine solve_factored_z(handle, factors, B, X, trans, report, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_factors), intent(inout) :: factors
        complex(c_double), intent(in), target :: B(..)
        complex(c_double), intent(inout), target :: X(..)
        character, intent(in), optional :: trans
        type(dlu_report), intent(out), optional :: report
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_double), allocatable, target :: B_copy(:, :, :), X_copy(:, :, :)
        call solve_factored(handle, factors, view(B, B_copy), view(X, X_copy), trans, report, mode, status, &
            arithmetic)
        call copy_back(X, X_copy)
    end subroutine solve_factored_z

    subroutine lange_s(handle, A, anorm, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), target :: A(:, :)
        real(c_double), intent(out) :: anorm
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        real(c_float), allocatable, target :: A_copy(:, :, :)
        call lange(handle, view(A, A_copy), anorm, norm, mode, status)
    end subroutine lange_s

    subroutine lange_d(handle, A, anorm, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), target :: A(:, :)
        real(c_double), intent(out) :: anorm
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        real(c_double), allocatable, target :: A_copy(:, :, :)
        call lange(handle, view(A, A_copy), anorm, norm, mode, status)
    end subroutine lange_d

    subroutine lange_c(handle, A, anorm, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), target :: A(:, :)
        real(c_double), intent(out) :: anorm
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        complex(c_float), allocatable, target :: A_copy(:, :, :)
        call lange(handle, view(A, A_copy), anorm, norm, mode, status)
    end subroutine lange_c

    subroutine lange_z(handle, A, anorm, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), target :: A(:, :)
        real(c_double), intent(out) :: anorm
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        complex(c_double), allocatable, target :: A_copy(:, :, :)
        call lange(handle, view(A, A_copy), anorm, norm, mode, status)
    end subroutine lange_z

    subroutine gecon_s(handle, A, anorm, rcond, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), target :: A(:, :)
        real(c_double), intent(in) :: anorm
        real(c_double), intent(out) :: rcond
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        real(c_float), allocatable, target :: A_copy(:, :, :)
        call gecon(handle, view(A, A_copy), anorm, rcond, norm, mode, status)
    end subroutine gecon_s

    subroutine gecon_d(handle, A, anorm, rcond, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), target :: A(:, :)
        real(c_double), intent(in) :: anorm
        real(c_double), intent(out) :: rcond
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        real(c_double), allocatable, target :: A_copy(:, :, :)
        call gecon(handle, view(A, A_copy), anorm, rcond, norm, mode, status)
    end subroutine gecon_d

    subroutine gecon_c(handle, A, anorm, rcond, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), target :: A(:, :)
        real(c_double), intent(in) :: anorm
        real(c_double), intent(out) :: rcond
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        complex(c_float), allocatable, target :: A_copy(:, :, :)
        call gecon(handle, view(A, A_copy), anorm, rcond, norm, mode, status)
    end subroutine gecon_c

    subroutine gecon_z(handle, A, anorm, rcond, norm, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), target :: A(:, :)
        real(c_double), intent(in) :: anorm
        real(c_double), intent(out) :: rcond
        character, intent(in), optional :: norm
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        complex(c_double), allocatable, target :: A_copy(:, :, :)
        call gecon(handle, view(A, A_copy), anorm, rcond, norm, mode, status)
    end subroutine gecon_z

    subroutine getri_s(handle, A, ipiv, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(inout), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_float), allocatable, target :: A_copy(:, :, :)
        call getri(handle, view(A, A_copy), ipiv, info, mode, status, arithmetic)
        call copy_back(A, A_copy)
    end subroutine getri_s

    subroutine getri_d(handle, A, ipiv, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(inout), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_double), allocatable, target :: A_copy(:, :, :)
        call getri(handle, view(A, A_copy), ipiv, info, mode, status, arithmetic)
        call copy_back(A, A_copy)
    end subroutine getri_d

    subroutine getri_c(handle, A, ipiv, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(inout), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_float), allocatable, target :: A_copy(:, :, :)
        call getri(handle, view(A, A_copy), ipiv, info, mode, status, arithmetic)
        call copy_back(A, A_copy)
    end subroutine getri_c

    subroutine getri_z(handle, A, ipiv, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(inout), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        integer(c_int), intent(out), optional :: info, status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_double), allocatable, target :: A_copy(:, :, :)
        call getri(handle, view(A, A_copy), ipiv, info, mode, status, arithmetic)
        call copy_back(A, A_copy)
    end subroutine getri_z

    subroutine logdet_s(handle, A, ipiv, sign, log_abs, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_double), intent(out) :: sign
        real(c_double), intent(out) :: log_abs
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        real(c_float), allocatable, target :: A_copy(:, :, :)
        call logdet(handle, view(A, A_copy), ipiv, sign, log_abs, mode, status)
    end subroutine logdet_s

    subroutine logdet_d(handle, A, ipiv, sign, log_abs, mode, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_double), intent(out) :: sign
        real(c_double), intent(out) :: log_abs
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        real(c_double), allocatable, target :: A_copy(:, :, :)
        call logdet(handle, view(A, A_copy), ipiv, sign, log_abs, mode, status)
    end subroutine logdet_d

    subroutine logdet_c(handle, A, ipiv, sign, log_abs, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_double), intent(out) :: sign
        real(c_double), intent(out) :: log_abs
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        complex(c_float), allocatable, target :: A_copy(:, :, :)
        call logdet(handle, view(A, A_copy), ipiv, sign, log_abs, mode, status)
    end subroutine logdet_c

    subroutine logdet_z(handle, A, ipiv, sign, log_abs, mode, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), target :: A(:, :)
        integer(c_int32_t), intent(in) :: ipiv(:)
        complex(c_double), intent(out) :: sign
        real(c_double), intent(out) :: log_abs
        integer(c_int), intent(out), optional :: status
        integer(c_int), intent(in), optional :: mode
        complex(c_double), allocatable, target :: A_copy(:, :, :)
        call logdet(handle, view(A, A_copy), ipiv, sign, log_abs, mode, status)
    end subroutine logdet_z

    subroutine getrf_batched_s(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(inout), target :: A(:, :, :)
        integer(c_int32_t), intent(inout) :: ipiv(:, :)
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_float), allocatable, target :: A_copy(:, :, :)
        call getrf_batched(handle, batch(A, view(A, A_copy), ipiv), ipiv, info, mode, status, arithmetic, &
            no_pivoting)
        call copy_back(A, A_copy)
    end subroutine getrf_batched_s

    subroutine getrf_batched_d(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(inout), target :: A(:, :, :)
        integer(c_int32_t), intent(inout) :: ipiv(:, :)
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        real(c_double), allocatable, target :: A_copy(:, :, :)
        call getrf_batched(handle, batch(A, view(A, A_copy), ipiv), ipiv, info, mode, status, arithmetic, &
            no_pivoting)
        call copy_back(A, A_copy)
    end subroutine getrf_batched_d

    subroutine getrf_batched_c(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(inout), target :: A(:, :, :)
        integer(c_int32_t), intent(inout) :: ipiv(:, :)
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_float), allocatable, target :: A_copy(:, :, :)
        call getrf_batched(handle, batch(A, view(A, A_copy), ipiv), ipiv, info, mode, status, arithmetic, &
            no_pivoting)
        call copy_back(A, A_copy)
    end subroutine getrf_batched_c

    subroutine getrf_batched_z(handle, A, ipiv, info, mode, status, arithmetic, no_pivoting)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(inout), target :: A(:, :, :)
        integer(c_int32_t), intent(inout) :: ipiv(:, :)
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        logical, intent(in), optional :: no_pivoting
        complex(c_double), allocatable, target :: A_copy(:, :, :)
        call getrf_batched(handle, batch(A, view(A, A_copy), ipiv), ipiv, info, mode, status, arithmetic, &
            no_pivoting)
        call copy_back(A, A_copy)
    end subroutine getrf_batched_z

    subroutine getrs_batched_s(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), target :: A(:, :, :)
        integer(c_int32_t), intent(in) :: ipiv(:, :)
        real(c_float), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_float), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call getrs_batched(handle, batch(A, view(A, A_copy), ipiv), ipiv, batch(B, view(B, B_copy), ipiv), &
            trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_batched_s

    subroutine getrs_batched_d(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), target :: A(:, :, :)
        integer(c_int32_t), intent(in) :: ipiv(:, :)
        real(c_double), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        real(c_double), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call getrs_batched(handle, batch(A, view(A, A_copy), ipiv), ipiv, batch(B, view(B, B_copy), ipiv), &
            trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_batched_d

    subroutine getrs_batched_c(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), target :: A(:, :, :)
        integer(c_int32_t), intent(in) :: ipiv(:, :)
        complex(c_float), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_float), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call getrs_batched(handle, batch(A, view(A, A_copy), ipiv), ipiv, batch(B, view(B, B_copy), ipiv), &
            trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_batched_c

    subroutine getrs_batched_z(handle, A, ipiv, B, trans, info, mode, status, arithmetic)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), target :: A(:, :, :)
        integer(c_int32_t), intent(in) :: ipiv(:, :)
        complex(c_double), intent(inout), target :: B(..)
        character, intent(in), optional :: trans
        integer(c_int), intent(out), optional :: info(:), status
        integer(c_int), intent(in), optional :: mode, arithmetic
        complex(c_double), allocatable, target :: A_copy(:, :, :), B_copy(:, :, :)
        call getrs_batched(handle, batch(A, view(A, A_copy), ipiv), ipiv, batch(B, view(B, B_copy), ipiv), &
            trans, info, mode, status, arithmetic)
        call copy_back(B, B_copy)
    end subroutine getrs_batched_z

    subroutine copy_from_s(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_float), intent(in), target :: A(..)
        type(dlu_matrix), intent(in) :: B
        integer(c_int), intent(out), optional :: status
        real(c_float), allocatable, target :: A_copy(:, :, :)
        call copy(handle, view(A, A_copy), B, status)
    end subroutine copy_from_s

    subroutine copy_from_d(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        real(c_double), intent(in), target :: A(..)
        type(dlu_matrix), intent(in) :: B
        integer(c_int), intent(out), optional :: status
        real(c_double), allocatable, target :: A_copy(:, :, :)
        call copy(handle, view(A, A_copy), B, status)
    end subroutine copy_from_d

    subroutine copy_from_c(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_float), intent(in), target :: A(..)
        type(dlu_matrix), intent(in) :: B
        integer(c_int), intent(out), optional :: status
        complex(c_float), allocatable, target :: A_copy(:, :, :)
        call copy(handle, view(A, A_copy), B, status)
    end subroutine copy_from_c

    subroutine copy_from_z(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        complex(c_double), intent(in), target :: A(..)
        type(dlu_matrix), intent(in) :: B
        integer(c_int), intent(out), optional :: status
        complex(c_double), allocatable, target :: A_copy(:, :, :)
        call copy(handle, view(A, A_copy), B, status)
    end subroutine copy_from_z

    subroutine copy_to_s(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        real(c_float), intent(inout), target :: B(..)
        integer(c_int), intent(out), optional :: status
        real(c_float), allocatable, target :: B_copy(:, :, :)
        call copy(handle, A, view(B, B_copy), status)
        call copy_back(B, B_copy)
    end subroutine copy_to_s

    subroutine copy_to_d(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        real(c_double), intent(inout), target :: B(..)
        integer(c_int), intent(out), optional :: status
        real(c_double), allocatable, target :: B_copy(:, :, :)
        call copy(handle, A, view(B, B_copy), status)
        call copy_back(B, B_copy)
    end subroutine copy_to_d

    subroutine copy_to_c(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        complex(c_float), intent(inout), target :: B(..)
        integer(c_int), intent(out), optional :: status
        complex(c_float), allocatable, target :: B_copy(:, :, :)
        call copy(handle, A, view(B, B_copy), status)
        call copy_back(B, B_copy)
    end subroutine copy_to_c

    subroutine copy_to_z(handle, A, B, status)
        type(dlu_handle), intent(inout) :: handle
        type(dlu_matrix), intent(in) :: A
        complex(c_double), intent(inout), target :: B(..)
        integer(c_int), intent(out), optional :: status
        complex(c_double), allocatable, target :: B_copy(:, :, :)
        call copy(handle, A, view(B, B_copy), status)
        call copy_back(B, B_copy)
    end subroutine copy_to_z
end module dlu
