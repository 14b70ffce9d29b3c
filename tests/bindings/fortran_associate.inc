! Every array of every procedure as a section under an ASSOCIATE name, which gfortran takes to be contiguous.
! This follows fortran_arrays.inc. Only the odd rows of LU and X are ever passed.
LU = A
X = B
ipiv = 0
associate (S => LU(::2, ::2), p => ipiv(::2), v => X(::2, 1), Y => X(::2, 2:3), Z => X(::2, 4:), &
           A0 => A(::2, ::2), v0 => B(::2, 1), Y0 => B(::2, 2:3), &
           wide => cmplx(A(::2, ::2), kind=dp), given => cmplx(B(::2, :), kind=dp), &
           roundoff => real(epsilon(parts), dp))
    call dlu_gesv(handle, S, p, v, mode=mode)
    call dlu_getrs(handle, S, p, Y, mode=mode)
    S = A0
    call dlu_gesv(handle, S, p, Z, mode=mode)
    call expect_solved(wide, "N", cmplx(X(::2, :), kind=dp), given, roundoff)

    X(::2, :3) = 0
    call dlu_solve(handle, A0, v0, v, mode=mode)
    call dlu_solve(handle, A0, Y0, Y, mode=mode)
    call expect_solved(wide, "N", cmplx(X(::2, :), kind=dp), given, roundoff)

    X(::2, :3) = 0
    call dlu_factor(handle, A0, factors, mode=mode)
    call dlu_solve_factored(handle, factors, v0, v, mode=mode)
    call dlu_solve_factored(handle, factors, Y0, Y, mode=mode)
    call dlu_free_factors(handle, factors)
    call expect_solved(wide, "N", cmplx(X(::2, :), kind=dp), given, roundoff)

    if (mode /= DLU_CPU) then
        call dlu_malloc(handle, kept, element_type, N, N)
        call dlu_copy(handle, A0, kept)
        call dlu_getrf(handle, kept, p)
        X(::2, 1) = B(::2, 1)
        call dlu_getrs(handle, kept, p, v)
        call expect_solved(wide, "N", cmplx(X(::2, :), kind=dp), given, roundoff)
        call dlu_getri(handle, kept, p)
        call dlu_copy(handle, kept, S)
        call expect(abs(sum(LU(1, ::2) * A(::2, 1)) - 1) < 1e-2, "an associated copy of the inverse")
        call dlu_free(handle, kept)
    end if

    S = A0
    call dlu_lange(handle, S, anorm, mode=mode)
    call expect(abs(anorm / maxval(sum(abs(wide), 1)) - 1) < 1e-5_dp, "an associated norm")
    call dlu_getrf(handle, S, p, mode=mode)
    call dlu_gecon(handle, S, anorm, rcond, mode=mode)
    call dlu_logdet(handle, S, p, sign, log_abs, mode)
    determinant = product([(cmplx(LU(2 * k - 1, 2 * k - 1), kind=dp) * merge(1, -1, p(k) == k), k = 1, N)])
    call expect(abs(sign * exp(log_abs) / determinant - 1) < 1e-4_dp, "an associated determinant")
    call dlu_getri(handle, S, p, mode=mode)
    call expect(abs(sum(LU(1, ::2) * A(::2, 1)) - 1) < 1e-2, "an associated inverse")
    call expect(abs(rcond * anorm * maxval(sum(abs(LU(::2, ::2)), 1)) - 2) < 1.01_dp, "an associated rcond")
end associate
call expect(all(abs(LU(2::2, :) - A(2::2, :)) <= 0) .and. all(abs(X(2::2, :) - B(2::2, :)) <= 0) .and. &
            all(ipiv(2::2) == 0), "what lies between associated rows is kept")

batch = reshape(A, shape(batch))
sides = reshape(B, shape(sides))
pivots = 0
infos = -7
associate (S => batch(:, :, ::2), p => pivots(:, ::2), each => infos(::2), v => sides(:, 1, :), &
           Y => sides(:, 2:, :), members => reshape(A, shape(batch)), given => reshape(B, shape(sides)))
    call dlu_getrf_batched(handle, S, p, each, mode)
    call dlu_getrs_batched(handle, S, p, v, mode=mode)
    call dlu_getrs_batched(handle, S, p, Y, mode=mode)
    call expect(all(abs(batch(:, :, 2::2) - members(:, :, 2::2)) <= 0) .and. all(pivots(:, 2::2) == 0) .and. &
                all(infos == [0, -7, 0, -7]), "what lies between associated members is kept")
    do k = 1, 2
        call expect_solved(cmplx(members(:, :, 2 * k - 1), kind=dp), "N", cmplx(sides(:, :, k), kind=dp), &
                           cmplx(given(:, :, k), kind=dp), real(epsilon(parts), dp))
    end do
end associate
