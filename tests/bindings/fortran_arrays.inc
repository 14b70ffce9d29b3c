! Arrays of one type, whole and as sections. Its host declares wp, A, LU, B, X, batch, sides and
! element_type.
real(wp) :: parts(2 * size(A))
integer :: ipiv(2 * N), info, status, op
integer :: pivots(N, 4), infos(4), k
real(dp) :: anorm, rcond, log_abs
complex(dp) :: sign, determinant
type(dlu_matrix) :: kept
type(dlu_factors) :: factors
type(dlu_report) :: report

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

call dlu_solve(handle, A(::2, ::2), B(::2, 1), X(2::2, 3), "T", report, mode, status)
call expect(status == DLU_OK .and. report%backward_error < 10 * epsilon(parts), "dlu_solve")
call expect(report%rcond > 1e-6_dp .and. report%rcond < 1, "dlu_solve's rcond")
call expect_solved(cmplx(A(::2, ::2), kind=dp), "T", cmplx(X(2::2, 3:3), kind=dp), &
                   cmplx(B(::2, 1:1), kind=dp), real(epsilon(parts), dp))

call dlu_factor(handle, A(:N, :N), factors, report, mode, status, DLU_NATIVE_ARITHMETIC)
call expect(status == DLU_OK .and. report%factor_type == element_type, "dlu_factor")
call dlu_solve_factored(handle, factors, B(::2, :), X(:N, :), "c", mode=mode)
call expect_solved(cmplx(A(:N, :N), kind=dp), "C", cmplx(X(:N, :), kind=dp), cmplx(B(::2, :), kind=dp), &
                   real(epsilon(parts), dp))
call dlu_free_factors(handle, factors)

call dlu_lange(handle, A(:N, :), anorm, "i", mode)
call expect(abs(anorm / maxval(sum(abs(A(:N, :)), 2)) - 1) < 1e-5_dp, "the infinity norm")
call dlu_lange(handle, A(:N, :N), anorm, mode=mode)
LU = A
call dlu_getrf(handle, LU(:N, :N), ipiv)
call dlu_gecon(handle, LU(:N, :N), anorm, rcond, mode=mode)
call dlu_logdet(handle, LU(:N, :N), ipiv, sign, log_abs, mode)
determinant = product([(cmplx(LU(k, k), kind=dp) * merge(1, -1, ipiv(k) == k), k = 1, N)])
call expect(abs(sign * exp(log_abs) / determinant - 1) < 1e-4_dp, "dlu_logdet")
call dlu_getri(handle, LU(:N, :N), ipiv, info, mode)
call expect(info == 0 .and. all(abs(matmul(LU(:N, :N), A(:N, 1)) - [1, (0, k = 2, N)]) < 1e-2), "dlu_getri")
call expect(abs(rcond * anorm * maxval(sum(abs(LU(:N, :N)), 1)) - 2) < 1.01_dp, "dlu_gecon, within 3 times")

batch = reshape(A, shape(batch))
sides = reshape(B, shape(sides))
call dlu_getrf_batched(handle, batch(:, :, ::2), pivots(:, ::2), infos(::2), mode)
call expect(all(infos(::2) == 0), "getrf of a batch")
call dlu_getrs_batched(handle, batch(:, :, ::2), pivots(:, ::2), sides(:, 2:, :), "T", mode=mode)
call dlu_getrs_batched(handle, batch(:, :, ::2), pivots(:, ::2), sides(:, 1, :), "T", mode=mode)
batch = reshape(A, shape(batch))
associate (given => reshape(B, shape(sides)))
    do k = 1, 2
        call expect_solved(cmplx(batch(:, :, 2 * k - 1), kind=dp), "T", cmplx(sides(:, :, k), kind=dp), &
                           cmplx(given(:, :, k), kind=dp), real(epsilon(parts), dp))
    end do
end associate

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
