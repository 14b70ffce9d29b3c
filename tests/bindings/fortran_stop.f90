! Makes the procedure that its argument names fail, with no way to report it.
program fortran_stop
    use, intrinsic :: iso_fortran_env, only: dp => real64
    use dlu, only: dlu_handle, dlu_matrix, dlu_factors, dlu_create, dlu_trim, dlu_malloc, dlu_free, &
        dlu_copy, dlu_getrf, dlu_getrs, dlu_gesv, dlu_getri, dlu_solve, dlu_factor, dlu_solve_factored, &
        dlu_free_factors, dlu_lange, dlu_gecon, dlu_logdet, dlu_getrf_batched, dlu_getrs_batched, DLU_F64
    use dlu, only: dlu_wait
    implicit none (type, external)
    type(dlu_handle) :: handle, no_handle
    type(dlu_matrix) :: nothing
    type(dlu_factors) :: factors
    real(dp) :: singular(2, 2, 1), nearly_singular(2, 2), b(2, 1), x(2), scalar
    complex(dp) :: sign
    integer :: ipiv(2, 1), info
    character(len=20) :: name

    singular = reshape([1, 0, 1, 0], shape(singular))
    nearly_singular = reshape([1.0_dp, 1.0_dp, 1.0_dp, 1 + epsilon(x)], shape(nearly_singular))
    b = 1
    ipiv = 2
    call dlu_create(handle)
    call get_command_argument(1, name)
    if (name == "create") call dlu_create(no_handle, -5)
    if (name == "trim") call dlu_trim(no_handle)
    if (name == "wait") call dlu_wait(no_handle)
    if (name == "malloc") call dlu_malloc(handle, nothing, DLU_F64, -1, 1)
    if (name == "free") call dlu_free(no_handle, nothing)
    if (name == "copy") call dlu_copy(handle, b, nothing)
    if (name == "getrf") call dlu_getrf(handle, singular(:, :, 1), ipiv(:, 1))
    if (name == "getrf:no_wait") call dlu_getrf(handle, singular(:, :, 1), ipiv(:1, 1), info, no_wait=.true.)
    if (name == "getrs") call dlu_getrs(handle, singular(:, :, 1), ipiv(:, 1), b)
    if (name == "gesv") call dlu_gesv(handle, singular(:, :, 1), ipiv(:, 1), b)
    if (name == "getri") call dlu_getri(handle, singular(:, :, 1), ipiv(:, 1))
    if (name == "solve") call dlu_solve(handle, nearly_singular, b, x)
    if (name == "factor") call dlu_factor(handle, singular(:, :, 1), factors)
    if (name == "solve_factored") call dlu_solve_factored(handle, factors, b, x)
    if (name == "free_factors") call dlu_free_factors(no_handle, factors)
    if (name == "lange") call dlu_lange(handle, b, scalar, "F")
    if (name == "gecon") call dlu_gecon(handle, b, 1.0_dp, scalar)
    if (name == "logdet") call dlu_logdet(handle, nearly_singular, [1, 3], sign, scalar)
    if (name == "getrf_batched") call dlu_getrf_batched(handle, singular, ipiv)
    if (name == "getrs_batched") call dlu_getrs_batched(handle, singular, ipiv, b)
end program fortran_stop
