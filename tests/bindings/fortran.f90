! The Fortran module. An argument says that there is a GPU, and how large a matrix to keep on it.
! A size below 1000 says that the GPU is the simulator.
program fortran
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_intptr_t, c_null_ptr, c_ptr
    use, intrinsic :: iso_fortran_env, only: int64, sp => real32, dp => real64
    use dlu, only: dlu_handle, dlu_matrix, dlu_create, dlu_destroy, dlu_trim, dlu_last_error, dlu_getrf, &
        dlu_getrs, dlu_gesv, dlu_malloc, dlu_free, dlu_copy, DLU_OK, DLU_SINGULAR, DLU_BAD_ARGUMENT, &
        DLU_NO_GPU, DLU_F32, DLU_F64, DLU_COMPLEX_F32, DLU_COMPLEX_F64, DLU_NATIVE, DLU_CPU, &
        DLU_DEVICE_MEMORY, DLU_PINNED_MEMORY
    use dlu, only: dlu_factors, dlu_report, dlu_solve, dlu_factor, dlu_solve_factored, dlu_free_factors, &
        dlu_lange, dlu_gecon, dlu_getri, dlu_logdet, dlu_getrf_batched, dlu_getrs_batched, DLU_INACCURATE, &
        DLU_NATIVE_ARITHMETIC, DLU_NO_MEMORY, dlu_wait
    implicit none (type, external)
    integer, parameter :: N = 20
    real(dp), parameter :: SINGULAR(2, 2) = reshape([1, 2, 2, 4], [2, 2])
    real(dp), parameter :: REGULAR(2, 2) = reshape([0, 2, 4, 0], [2, 2])
    type(dlu_handle) :: handle
    character(len=10) :: argument
    type(c_ptr) :: stream
    integer :: mode, kept_size
    logical :: has_gpu, is_simulated

    call random_init(repeatable=.true., image_distinct=.false.)
    call get_command_argument(1, argument)
    has_gpu = argument /= ""
    kept_size = 0
    if (has_gpu) read (argument, *) kept_size
    is_simulated = has_gpu .and. kept_size < 1000
    ! cudaStreamPerThread needs no call to CUDA. The simulator has only the default stream.
    stream = transfer(2_c_intptr_t, stream)
    if (is_simulated) stream = c_null_ptr
    call dlu_create(handle)
    do mode = merge(DLU_NATIVE, DLU_CPU, has_gpu), DLU_CPU
        call single_real()
        call double_real()
        call single_complex()
        call double_complex()
    end do
    call failures()
    call options()
    call options_reach_each_routine()
    call no_wait_on_pageable_data()
    call careful_failures()
    call batched_failures()
    call singular_answers()
    call factor_again()
    if (has_gpu) then
        call factors_stay_on_the_device(kept_size)
        call everything_on_the_device()
        call memory_cap()
        call no_wait_on_pinned_data()
        call no_wait_on_the_device()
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
        real(wp) :: batch(N, N, 4), sides(N, 5, 2)
        include "fortran_arrays.inc"
        include "fortran_associate.inc"
    end subroutine single_real

    subroutine double_real()
        integer, parameter :: wp = dp, element_type = DLU_F64
        real(wp) :: A(2 * N, 2 * N), LU(2 * N, 2 * N), B(2 * N, 5), X(2 * N, 5)
        real(wp) :: batch(N, N, 4), sides(N, 5, 2)
        include "fortran_arrays.inc"
        include "fortran_associate.inc"
    end subroutine double_real

    subroutine single_complex()
        integer, parameter :: wp = sp, element_type = DLU_COMPLEX_F32
        complex(wp) :: A(2 * N, 2 * N), LU(2 * N, 2 * N), B(2 * N, 5), X(2 * N, 5)
        complex(wp) :: batch(N, N, 4), sides(N, 5, 2)
        include "fortran_arrays.inc"
        include "fortran_associate.inc"
    end subroutine single_complex

    subroutine double_complex()
        integer, parameter :: wp = dp, element_type = DLU_COMPLEX_F64
        complex(wp) :: A(2 * N, 2 * N), LU(2 * N, 2 * N), B(2 * N, 5), X(2 * N, 5)
        complex(wp) :: batch(N, N, 4), sides(N, 5, 2)
        include "fortran_arrays.inc"
        include "fortran_associate.inc"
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

    subroutine options()
        real(dp), parameter :: SWAPPED(2, 2) = reshape([0, 1, 1, 0], [2, 2])
        real(dp) :: A(2, 2), batch(2, 2, 1), b(2), x(2)
        integer :: ipiv(2, 1), info(1), status
        type(dlu_factors) :: factors
        b = 1
        A = SWAPPED
        call dlu_getrf(handle, A, ipiv(:, 1), info(1), no_pivoting=.false., arithmetic=DLU_NATIVE_ARITHMETIC)
        call expect(info(1) == 0 .and. all(ipiv == 2), "getrf with pivoting")
        call dlu_getrs(handle, A, ipiv(:, 1), b, status=status, arithmetic=7)
        call expect_refusal(status, "arithmetic = 7")
        A = SWAPPED
        call dlu_gesv(handle, A, ipiv(:, 1), b, info(1), no_pivoting=.true.)
        call expect(info(1) == 1 .and. all(ipiv(:, 1) == [1, 2]), "gesv without pivoting")
        batch(:, :, 1) = SWAPPED
        call dlu_getrf_batched(handle, batch, ipiv, info, no_pivoting=.true.)
        call expect(info(1) == 1 .and. all(ipiv(:, 1) == [1, 2]), "a batch without pivoting")
        call dlu_solve(handle, SWAPPED, b, x, status=status, no_pivoting=.true.)
        call expect(status == DLU_SINGULAR, "dlu_solve without pivoting")
        call dlu_factor(handle, SWAPPED, factors, status=status, no_pivoting=.true.)
        call expect(status == DLU_SINGULAR, "dlu_factor without pivoting")
    end subroutine options

    subroutine options_reach_each_routine()
        real(dp) :: A(2, 2, 1), b(2, 1), x(2), scalar
        complex(dp) :: sign
        integer :: ipiv(2, 1), info(1), status, k
        type(dlu_factors) :: factors
        ! An unallocated argument is absent.
        integer, allocatable :: threads, block_size
        integer(int64), allocatable :: bytes
        type(c_ptr), allocatable :: on
        character(len=:), allocatable :: cause
        integer :: expected
        A(:, :, 1) = REGULAR
        b = 1
        ipiv = 2
        expected = DLU_BAD_ARGUMENT
        cause = "options.threads = -2 is negative"
        threads = -2
        do k = 1, merge(2, 3, has_gpu)
            if (k == 2) then
                deallocate (threads)
                cause = "options.max_device_bytes = -3 is negative"
                bytes = -3
            else if (k == 3) then  ! only a stream makes these calls need a GPU
                deallocate (bytes)
                cause = ""
                expected = DLU_NO_GPU
                on = stream
            end if
            call dlu_getrf(handle, A(:, :, 1), ipiv(:, 1), info(1), stream=on, max_device_bytes=bytes, &
                threads=threads)
            call expect_failure(info(1), expected, cause, "getrf")
            call dlu_getrf_batched(handle, A, ipiv, info, stream=on, max_device_bytes=bytes, threads=threads)
            call expect_failure(info(1), expected, cause, "getrf_batched")
            call dlu_getrs(handle, A(:, :, 1), ipiv(:, 1), b, status=status, stream=on, &
                max_device_bytes=bytes, threads=threads)
            call expect_failure(status, expected, cause, "getrs")
            call dlu_getrs_batched(handle, A, ipiv, b, status=status, stream=on, max_device_bytes=bytes, &
                threads=threads)
            call expect_failure(status, expected, cause, "getrs_batched")
            call dlu_gesv(handle, A(:, :, 1), ipiv(:, 1), b, status=status, stream=on, &
                max_device_bytes=bytes, threads=threads)
            call expect_failure(status, expected, cause, "gesv")
            call dlu_solve(handle, REGULAR, b, x, status=status, stream=on, max_device_bytes=bytes, &
                threads=threads)
            call expect_failure(status, expected, cause, "solve")
            call dlu_factor(handle, REGULAR, factors, status=status, stream=on, max_device_bytes=bytes, &
                threads=threads)
            call expect_failure(status, expected, cause, "factor")
            call dlu_factor(handle, REGULAR, factors)
            call dlu_solve_factored(handle, factors, b, x, status=status, stream=on, max_device_bytes=bytes, &
                threads=threads)
            call expect_failure(status, expected, cause, "solve_factored")
            call dlu_getri(handle, A(:, :, 1), ipiv(:, 1), info(1), stream=on, max_device_bytes=bytes, &
                threads=threads)
            call expect_failure(info(1), expected, cause, "getri")
            call dlu_lange(handle, REGULAR, scalar, status=status, stream=on, max_device_bytes=bytes, &
                threads=threads)
            call expect_failure(status, expected, cause, "lange")
            call dlu_gecon(handle, REGULAR, 1.0_dp, scalar, status=status, stream=on, &
                max_device_bytes=bytes, threads=threads)
            call expect_failure(status, expected, cause, "gecon")
            call dlu_logdet(handle, REGULAR, ipiv(:, 1), sign, scalar, status=status, stream=on, &
                max_device_bytes=bytes, threads=threads)
            call expect_failure(status, expected, cause, "logdet")
        end do
        call dlu_copy(handle, b, dlu_matrix(type=DLU_F64, rows=2, cols=1, ld=2), status, threads=-2)
        call expect_refusal(status, "options.threads = -2")

        cause = "options.block_size = -4 is negative"
        block_size = -4
        call dlu_getrf(handle, A(:, :, 1), ipiv(:, 1), status=status, block_size=block_size)
        call expect_refusal(status, cause)
        call dlu_getrf_batched(handle, A, ipiv, status=status, block_size=block_size)
        call expect_refusal(status, cause)
        call dlu_gesv(handle, A(:, :, 1), ipiv(:, 1), b, status=status, block_size=block_size)
        call expect_refusal(status, cause)
        call dlu_solve(handle, REGULAR, b, x, status=status, block_size=block_size)
        call expect_refusal(status, cause)
        call dlu_factor(handle, REGULAR, factors, status=status, block_size=block_size)
        call expect_refusal(status, cause)

        call dlu_gesv(handle, A(:, :, 1), ipiv(:, 1), b, info(1), DLU_CPU, status, DLU_NATIVE_ARITHMETIC, &
            .false., c_null_ptr, .false., 0_int64, 1, 1)
        call expect(info(1) == 0 .and. all(abs([b] - [0.5, 0.25]) <= 0), "every option by position")
        info = -7
        call dlu_getri(handle, A(:0, :0, 1), ipiv(:0, 1), info(1))
        call expect(info(1) == 0, "the info of an empty inverse")
        info = -7
        call dlu_getrf_batched(handle, A(:0, :0, :), ipiv(:0, :), info)
        call expect(info(1) == 0, "the info of empty members")
    end subroutine options_reach_each_routine

    subroutine expect_failure(status, expected, cause, routine)
        integer, intent(in) :: status, expected
        character(len=*), intent(in) :: cause, routine
        call expect(status == expected, "the status of " // routine // " for " // cause)
        call expect(index(dlu_last_error(handle), cause) > 0, "the message of " // routine)
    end subroutine expect_failure

    subroutine memory_cap()
        real(dp) :: A(3 * N, 3 * N), LU(3 * N, 3 * N), x(3 * N, 1)
        integer :: ipiv(3 * N), info
        call random_number(A)
        LU = A
        x = A(:, :1) + 1
        call dlu_gesv(handle, LU, ipiv, x, info, DLU_NATIVE, max_device_bytes=1_int64)
        call expect_failure(info, DLU_NO_MEMORY, "max_device_bytes = 1", "gesv")
        call dlu_gesv(handle, LU, ipiv, x, info, DLU_NATIVE, stream=stream, &
            max_device_bytes=2_int64**40 + 1, block_size=16, threads=1)
        call expect(info == 0, "a cap of more than 32 bits")
        call expect_solved(cmplx(A, kind=dp), "N", cmplx(x, kind=dp), cmplx(A(:, :1) + 1, kind=dp), &
            epsilon(A))
    end subroutine memory_cap

    subroutine no_wait_on_pageable_data()
        real(dp) :: A(2, 2, 1)
        integer :: ipiv(2, 1), info(1), status
        A(:, :, 1) = SINGULAR
        call dlu_getrf(handle, A(:, :, 1), ipiv(:, 1), status=status, no_wait=.true.)
        call expect_refusal(status, "no_wait needs info")
        call dlu_getrf_batched(handle, A, ipiv, status=status, no_wait=.true.)
        call expect_refusal(status, "no_wait needs info")
        call dlu_getrf(handle, A(:, :, 1), ipiv(:, 1), info(1), status=status, no_wait=.true.)
        call expect(status == DLU_SINGULAR .and. info(1) == 2, "no_wait blocks on pageable data")
        A(:, :, 1) = SINGULAR
        info = 0
        call dlu_getrf_batched(handle, A, ipiv, info, no_wait=.true.)
        call expect(info(1) == 2, "no_wait blocks on a pageable batch")
        call dlu_wait(handle, status)
        call expect(len(dlu_last_error(handle)) + abs(status) == 0, "waiting for nothing")
    end subroutine no_wait_on_pageable_data

    ! A singular matrix shows whether a call blocked, since only then can the status tell of it. The
    ! simulator does no work until the host waits, so there a missing wait gives a wrong answer.
    subroutine no_wait_on_pinned_data()
        type(dlu_matrix) :: reals, integers
        real(dp), pointer :: A(:, :, :)
        integer, pointer :: words(:, :), ipiv(:), info
        integer :: status, pageable_info
        call dlu_malloc(handle, reals, DLU_F64, 2, 6, DLU_PINNED_MEMORY)
        call dlu_malloc(handle, integers, DLU_F32, 2, 4, DLU_PINNED_MEMORY)
        call c_f_pointer(reals%data, A, [2, 2, 3])
        call c_f_pointer(integers%data, words, [2, 4])
        ipiv => words(:, 1)
        info => words(1, 3)

        A(:, :, 1) = SINGULAR
        call dlu_getrf(handle, A(:, :, 1), ipiv, info, status=status, stream=stream, no_wait=.true.)
        call expect(status == DLU_OK, "no_wait returns early")
        call dlu_wait(handle)
        call expect(info == 2 .and. all(ipiv == 2), "results after dlu_wait")

        A(:, :, 1) = SINGULAR
        call dlu_getrf(handle, A(:, :, 1), ipiv, pageable_info, status=status, no_wait=.true.)
        call expect(status == DLU_SINGULAR .and. pageable_info == 2, "no_wait blocks for a pageable info")
        A(:, 1, :2) = SINGULAR
        call dlu_getrf(handle, A(:, 1, :2), ipiv, info, status=status, no_wait=.true.)
        call expect(status == DLU_SINGULAR .and. abs(A(2, 1, 2)) <= 0, "no_wait blocks for a section")
        A(:, 1, :2) = SINGULAR
        associate (S => A(:, 1, :2))
            call dlu_getrf(handle, S, ipiv, info, status=status, no_wait=.true.)
        end associate
        call expect(status == DLU_SINGULAR .and. abs(A(2, 1, 2)) <= 0, "no_wait blocks under ASSOCIATE")
        A(:, :, 1) = SINGULAR
        call dlu_getrf(handle, A(:, :, 1), words(2, :2), info, status=status, no_wait=.true.)
        call expect(status == DLU_SINGULAR .and. all(words(2, :2) == 2), "no_wait blocks for strided pivots")

        A(:, :, 1) = REGULAR
        A(:, :, 2) = 8
        call dlu_gesv(handle, A(:, :, 1), ipiv, A(:, :, 2), info, stream=stream, no_wait=.true.)
        call dlu_getrs(handle, A(:, :, 1), ipiv, A(1, :, 2))
        call expect(all(abs([A(:, :, 2)] - [2, 2, 1, 2]) <= 0), "a section is copied after queued work")
        A(:, :, 2) = 8
        call dlu_getrs(handle, A(:, :, 1), ipiv, A(:, :, 2), info=info, no_wait=.true.)
        call dlu_getrs(handle, A(:, :, 1), ipiv, A(1, :, 2), info=info, no_wait=.true.)
        call expect(all(abs([A(:, :, 2)] - [2, 2, 1, 2]) <= 0), "so is a section with no_wait")

        A(:, :, 1) = SINGULAR
        call dlu_getrf(handle, A(:, :, 1), ipiv, info, DLU_CPU, no_wait=.true.)
        call dlu_wait(handle)
        call expect(info == 2, "no_wait on the CPU")

        A(:, :, 1) = REGULAR
        call dlu_getrf(handle, A(:, :, 1), ipiv, info, no_wait=.true.)
        call dlu_getrf(handle, A(:, :, 1), ipiv(:1), info)
        call dlu_wait(handle)
        call expect(info == DLU_BAD_ARGUMENT, "queued work does not overwrite a refusal")

        A(:, :, 1) = REGULAR
        A(:, :, 2) = SINGULAR
        A(:, :, 3) = 8
        call dlu_getrf_batched(handle, A(:, :, :2), words(:, :2), words(:, 3), status=status, no_wait=.true.)
        call expect(status == DLU_OK, "a batch returns early")
        call dlu_getrs_batched(handle, A(:, :, :2), words(:, :2), A(:, :, 3), info=words(:, 4), &
            status=status, stream=stream, no_wait=.true.)
        call expect(status == DLU_OK, "a batch of solves returns early")
        call dlu_wait(handle)
        call expect(all([words(:, 3:)] == [0, 2, 0, 2]) .and. all(abs(A(:, 1, 3) - [4, 2]) <= 0), &
            "a batch after dlu_wait")
        A(:, :, 2) = SINGULAR
        call dlu_getrf_batched(handle, A(:, :, :2), words(:, :2), words(1, 3:), status=status, no_wait=.true.)
        call expect(status == DLU_SINGULAR .and. all(words(1, 3:) == [0, 2]), "a strided info blocks")
        call dlu_free(handle, reals)
        call dlu_free(handle, integers)
    end subroutine no_wait_on_pinned_data

    ! The host cannot touch these pivots or this info, even to report an error.
    subroutine no_wait_on_the_device()
        type(dlu_matrix) :: LU, B, integers, pinned
        real(dp), pointer :: X(:, :)
        integer, pointer :: words(:)
        real(sp) :: bits(3)
        integer :: status
        call dlu_malloc(handle, LU, DLU_F64, 2, 2)
        call dlu_malloc(handle, B, DLU_F64, 2, 2)
        call dlu_malloc(handle, integers, DLU_F32, 3, 1)
        call dlu_malloc(handle, pinned, DLU_F64, 2, 2, DLU_PINNED_MEMORY)
        call c_f_pointer(integers%data, words, [3])
        call c_f_pointer(pinned%data, X, [2, 2])
        X = 8
        call dlu_copy(handle, REGULAR, LU, no_wait=.true.)
        call dlu_copy(handle, X, B, stream=stream, no_wait=.true.)
        call dlu_getrf(handle, LU, words(:1), words(3), status=status, no_wait=.true.)
        call expect_refusal(status, "ipiv holds 1")
        call dlu_getrf(handle, LU, words(:2), words(3), stream=stream, no_wait=.true.)
        call dlu_getrs(handle, LU, words(:2), B, info=words(3), stream=stream, no_wait=.true.)
        call dlu_copy(handle, B, X, stream=stream, no_wait=.true.)
        if (is_simulated) call expect(all(abs(X - 8) <= 0), "no call of the chain has waited")
        call dlu_wait(handle)
        call expect(all(abs([X] - [4, 2, 4, 2]) <= 0), "a chain of calls on the device")
        call dlu_copy(handle, integers, bits)
        call expect(all(transfer(bits, [0]) == [2, 2, 0]), "pivots and info on the device")
        call dlu_free(handle, LU)
        call dlu_free(handle, B)
        call dlu_free(handle, integers)
        call dlu_free(handle, pinned)
    end subroutine no_wait_on_the_device

    subroutine careful_failures()
        real(dp) :: A(2, 2), b(2), x(2), wide(2, 2), rcond
        real(sp) :: single(2)
        integer :: info, status
        type(dlu_factors) :: factors
        type(dlu_report) :: report
        A = 1
        b = 2
        x = 3
        call dlu_solve(handle, A, b, x(:1), status=status)
        call expect_refusal(status, "X's rows are 1")
        call dlu_solve(handle, A, b, wide, status=status)
        call expect_refusal(status, "X's columns are 2")
        call dlu_factor(handle, A(:, :1), factors, status=status)
        call expect_refusal(status, "A's columns are 1")
        call dlu_solve_factored(handle, factors, b, x, status=status)
        call expect_refusal(status, "factors holds no matrix")
        call dlu_getri(handle, A, [1], info)
        call expect_refusal(info, "ipiv holds 1")
        call dlu_gecon(handle, A, 2.0_dp, rcond, "F", status=status)
        call expect_refusal(status, "norm")
        call expect(.not. rcond >= 0, "no rcond from a refused call")
        call dlu_solve(handle, A, b, x, status=status)
        call expect(status == DLU_SINGULAR .and. all(abs(x - 3) <= 0), "a singular dlu_solve")

        A(2, 2) = 1 + epsilon(A)
        call dlu_factor(handle, A, factors, report, status=status)
        call expect(status == DLU_INACCURATE .and. report%rcond < epsilon(A), "a nearly singular matrix")
        call dlu_solve_factored(handle, factors, [1.0_sp, 1.0_sp], single, status=status)
        call expect_refusal(status, "differ in type")
        call dlu_free_factors(handle, factors)
        call dlu_free_factors(handle, factors, status)
        call expect(status == DLU_OK, "freeing twice")
    end subroutine careful_failures

    ! These are right answers, so they need no status.
    subroutine singular_answers()
        real(dp), parameter :: LU(2, 2) = reshape([1, 1, 1, 0], [2, 2])
        real(dp) :: rcond, log_abs
        complex(dp) :: sign
        call dlu_gecon(handle, LU, 2.0_dp, rcond)
        call dlu_logdet(handle, LU, [1, 2], sign, log_abs)
        call expect(abs(rcond) + abs(sign) <= 0 .and. log_abs < -huge(log_abs), "singular factors")
    end subroutine singular_answers

    integer function resident_kib()
        character(len=80) :: line
        integer :: unit
        open (newunit=unit, file="/proc/self/status", action="read")
        line = ""
        do while (line(:6) /= "VmRSS:")
            read (unit, "(a)") line
        end do
        close (unit)
        read (line(7:), *) resident_kib
    end function resident_kib

    ! Each set of factors takes 1.4 MB.
    subroutine factor_again()
        real(dp), allocatable :: A(:, :)
        real(dp) :: x(300)
        type(dlu_factors) :: factors
        type(dlu_handle) :: no_handle
        integer :: k, before, status
        allocate (A(size(x), size(x)))
        before = 0
        do k = 1, 40
            if (k == 10) before = resident_kib()
            call random_number(A)
            call dlu_factor(handle, A, factors, mode=DLU_CPU)
        end do
        call expect(resident_kib() - before < 10000, "factoring again frees the old factors")

        call dlu_free_factors(no_handle, factors, status)
        call dlu_solve_factored(handle, factors, A(:, 1), x, mode=DLU_CPU)
        call expect(status == DLU_BAD_ARGUMENT .and. abs(x(1) - 1) < 1e-9_dp, "the latest factors are kept")
        call dlu_factor(handle, A(:, :1), factors, status=status)
        call dlu_solve_factored(handle, factors, A(:, 1), x, status=status)
        call expect_refusal(status, "factors holds no matrix")
    end subroutine factor_again

    subroutine batched_failures()
        real(dp) :: A(2, 2, 3), b(2, 3)
        integer :: ipiv(2, 3), info(3), status
        A = reshape([2, 0, 0, 2, 1, 1, 1, 1, 0, 4, 4, 0], shape(A))
        b = 4
        call dlu_getrf_batched(handle, A, ipiv(:, :2), status=status)
        call expect_refusal(status, "A does not have one member")
        call dlu_getrf_batched(handle, A, ipiv(:1, :), info)
        call expect_refusal(maxval(info), "ipiv's rows are 1")
        call dlu_getrf_batched(handle, A, ipiv, info(:2), status=status)
        call expect_refusal(status, "info's entries are 2")
        call dlu_getrs_batched(handle, A, ipiv, b(:, :2), status=status)
        call expect_refusal(status, "B does not have one member")
        call dlu_getrs_batched(handle, A, ipiv, b(:1, :), status=status)
        call expect_refusal(status, "B's rows are 1")

        call dlu_getrf_batched(handle, A, ipiv, info, status=status)
        call expect(status == DLU_SINGULAR .and. all(info == [0, 2, 0]), "a singular member")
        ipiv(1, 1) = 3
        call dlu_getrs_batched(handle, A, ipiv, b, info=info)
        call expect(all(info == [-1, 2, 0]) .and. all(abs(b(:, 3) - 1) <= 0), "a member with a bad pivot")
        call dlu_getrs_batched(handle, A(:, :, :0), ipiv(:, :0), b(:, :0), status=status)
        call expect(status == DLU_OK, "an empty batch")
    end subroutine batched_failures

    ! Two members side by side, and then the first by itself.
    subroutine everything_on_the_device()
        real(dp), parameter :: A(2, 4) = reshape([0, 2, 4, 0, 1, 0, 0, 8], [2, 4])
        real(dp) :: X(2, 2)
        integer :: ipiv(2, 2), status
        type(dlu_matrix) :: LU, B, first
        call dlu_malloc(handle, LU, DLU_F64, 2, 4)
        call dlu_malloc(handle, B, DLU_F64, 2, 2)
        first = dlu_matrix(LU%data, DLU_F64, 2, 2, 2)
        call dlu_copy(handle, A, LU)
        X = 8
        call dlu_copy(handle, X, B)
        call dlu_solve(handle, first, B, B, status=status)
        call dlu_copy(handle, B, X)
        call expect(status == DLU_OK .and. all(abs([X] - [4, 2, 4, 2]) <= 0), "dlu_solve on the device")

        call dlu_getrf_batched(handle, LU, ipiv)
        call dlu_getrs_batched(handle, LU, ipiv, B)
        call dlu_copy(handle, B, X)
        call expect(all(abs([X] - [1.0, 1.0, 4.0, 0.25]) <= 0), "a batch on the device")
        call dlu_getri(handle, first, ipiv(:, 1))
        call dlu_copy(handle, first, X)
        call expect(all(abs([X] - [0.0, 0.25, 0.5, 0.0]) <= 0), "getri on the device")
        call dlu_free(handle, LU)
        call dlu_free(handle, B)
    end subroutine everything_on_the_device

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
