! Arrays of one type, whole and as sections. Its host declares wp, A, LU, B, X and element_type.
real(wp) :: parts(2 * size(A))
integer :: ipiv(2 * N), info, status, op
type(dlu_matrix) :: kept

call random_number(parts)
A = reshape(transfer(2 * parts - 1, A(1, 1), size(A)), shape(A))
B = A(:, size(A, 2) - size(B, 2) + 1:)

LU = A
X = B
call dlu_gesv(handle, LU(:N, :N), ipiv, X(:N, 2), status=status)
call expect(status == DLU_OK, "gesv of a vector")
call expect_solved(cmplx(A(:N, :N), kind=dp), "N", cmplx(X(:N, 2:2), kind=dp), cmplx(B(:N, 2:2), kind=dp), &
                   real(epsilon(parts), dp))

LU = A
call dlu_getrf(handle, LU(2 * N:1:-2, 1::2), ipiv(::2), info, mode)
call expect(info == 0, "getrf of a section")
call expect(all(abs(LU(1::2, :) - A(1::2, :)) <= 0), "the rows outside the section are kept")
do op = 1, 3
    X = B
    call dlu_getrs(handle, LU(2 * N:1:-2, 1::2), ipiv(::2), X(2::2, ::2), "NtC"(op:op), mode=mode)
    call expect_solved(cmplx(A(2 * N:1:-2, 1::2), kind=dp), "NTC"(op:op), cmplx(X(2::2, ::2), kind=dp), &
                       cmplx(B(2::2, ::2), kind=dp), real(epsilon(parts), dp))
end do

if (mode /= DLU_CPU) then
    call dlu_malloc(handle, kept, element_type, N, N, merge(DLU_PINNED_MEMORY, DLU_DEVICE_MEMORY, wp == sp))
    call dlu_copy(handle, A(::2, :N), kept)
    call dlu_getrf(handle, kept, ipiv, mode=mode)
    X = B
    call dlu_getrs(handle, kept, ipiv, X(N + 1:, :))
    call expect_solved(cmplx(A(::2, :N), kind=dp), "N", cmplx(X(N + 1:, :), kind=dp), &
                       cmplx(B(N + 1:, :), kind=dp), real(epsilon(parts), dp))
    call dlu_copy(handle, A(:N, :N), kept)
    call dlu_copy(handle, kept, LU(::2, ::2))
    call expect(all(abs(LU(::2, ::2) - A(:N, :N)) <= 0), "a copy there and back")
    call dlu_free(handle, kept, status)
    call expect(status == DLU_OK, "dlu_free")
end if
