! Solves a system with its factors on the GPU or, if there is none, in plain arrays.
program solve
    use, intrinsic :: iso_fortran_env, only: real64
    use dlu, only: dlu_handle, dlu_matrix, dlu_create, dlu_destroy, dlu_getrf, dlu_getrs, dlu_gesv, &
        dlu_malloc, dlu_free, dlu_copy, DLU_OK, DLU_F64
    implicit none (type, external)
    real(real64) :: A(2, 2), b(2)
    integer :: ipiv(2), status
    type(dlu_handle) :: handle
    type(dlu_matrix) :: LU

    A = reshape([1, 3, 2, 4], shape(A))  ! x + 2y = 5, 3x + 4y = 11
    b = [5, 11]
    call dlu_create(handle)
    call dlu_malloc(handle, LU, DLU_F64, 2, 2, status=status)
    if (status == DLU_OK) then
        call dlu_copy(handle, A, LU)  ! with no status, a failure stops the program
        call dlu_getrf(handle, LU, ipiv)
        call dlu_getrs(handle, LU, ipiv, b)  ! as often as needed
    else
        call dlu_gesv(handle, A, ipiv, b)
    end if

    print "('x = ', f3.1, ', y = ', f3.1)", b
    call dlu_free(handle, LU)
    call dlu_destroy(handle)
end program solve
