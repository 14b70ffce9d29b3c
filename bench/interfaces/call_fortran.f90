module fortran_interface
    use, intrinsic :: iso_c_binding, only: c_double, c_int
    use dlu, only: dlu_handle, dlu_create, dlu_getrf, dlu_getrs, dlu_gesv
    implicit none (type, external)
    private
    public :: call_fortran

    enum, bind(c)
        enumerator :: GETRF, GETRS, GESV
    end enum
    type(dlu_handle) :: handle
    logical :: has_handle = .false.

contains

    integer(c_int) function call_fortran(routine, n, A, ipiv, b) result(info) bind(c)
        integer(c_int), intent(in), value :: routine, n
        real(c_double), intent(inout) :: A(n, n), b(n)
        integer(c_int), intent(inout) :: ipiv(n)
        if (.not. has_handle) call dlu_create(handle)
        has_handle = .true.
        if (routine == GETRF) call dlu_getrf(handle, A, ipiv, info)
        if (routine == GETRS) call dlu_getrs(handle, A, ipiv, b, info=info)
        if (routine == GESV) call dlu_gesv(handle, A, ipiv, b, info)
    end function call_fortran
end module fortran_interface
