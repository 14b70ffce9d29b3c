"""NumPy and SciPy on the preloaded drop-in, with DLU_LOG=1: right answers, from calls that arrived."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import scipy.linalg

STDERR = 2


@contextmanager
def arriving(routine: str) -> Iterator[None]:
    original = os.dup(STDERR)
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), STDERR)
        try:
            yield
        finally:
            os.dup2(original, STDERR)
            os.close(original)
        log.seek(0)
        calls = sum(line.startswith(f"dlu: {routine} ") and "path=none" not in line for line in log)
    assert calls == 1, f"{routine} arrived {calls} times"


def check(letter: str, dtype: str, n: int) -> None:
    real, imaginary = np.random.default_rng(n).uniform(-1, 1, (2, n, n))
    a = (real + 1j * imaginary if letter in "CZ" else real).astype(dtype)
    x = np.ones(n, dtype)
    tolerance = 1000 * n * float(np.finfo(dtype).eps)

    with arriving(f"{letter}GETRF"):
        factors = scipy.linalg.lu_factor(a)
    with arriving(f"{letter}GETRS"):
        np.testing.assert_allclose(scipy.linalg.lu_solve(factors, a.conj().T @ x, trans=2), x, tolerance)
    with arriving(f"{letter}GETRI"):
        np.testing.assert_allclose(scipy.linalg.inv(a) @ (a @ x), x, tolerance)
    if letter in "SC":  # NumPy computes in double precision
        return
    with arriving(f"{letter}GESV"):
        np.testing.assert_allclose(np.linalg.solve(a, a @ x), x, tolerance)
    with arriving(f"{letter}GETRF"):
        sign, _ = np.linalg.slogdet(a)
    pivots, swaps = np.diag(factors[0]), np.sum(factors[1] != np.arange(n))
    np.testing.assert_allclose(sign, (-1) ** swaps * np.prod(pivots / abs(pivots)), tolerance)
    with arriving(f"{letter}GESV"), np.testing.assert_raises(np.linalg.LinAlgError):
        np.linalg.inv(0 * a)


for letter, dtype in zip("SDCZ", ("float32", "float64", "complex64", "complex128"), strict=True):
    for n in (5, 400):
        check(letter, dtype, n)
print(f"NumPy {np.__version__} and SciPy {scipy.__version__} passed")
