"""NumPy and SciPy on the preloaded drop-in, with DLU_LOG=1: right answers, from calls that took their path.

Usage: numpy_scipy.py lapack|native|failing, which says what becomes of large calls.
"""

import ctypes
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import scipy.linalg
import scipy.linalg.cython_lapack

STDERR = 2
SMALL, LARGE = 5, 400


@contextmanager
def arriving(routine: str, n: int, path: str) -> Iterator[None]:
    original = os.dup(STDERR)
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), STDERR)
        try:
            yield
        finally:
            os.dup2(original, STDERR)
            os.close(original)
        log.seek(0)
        paths = re.findall(rf"^dlu: {routine} m={n} .* path=(\w+)", log.read(), re.MULTILINE)
    query = ["lapack"] if routine.endswith("GETRI") else []
    assert paths == [*query, path], f"{routine} took the paths {paths}"


def check(letter: str, dtype: str, n: int, path: str) -> None:
    real, imaginary = np.random.default_rng(n).uniform(-1, 1, (2, n, n))
    a = (real + 1j * imaginary if letter in "CZ" else real).astype(dtype)
    x = np.ones(n, dtype)
    tolerance = 1000 * n * float(np.finfo(dtype).eps)

    with arriving(f"{letter}GETRF", n, path):
        factors = scipy.linalg.lu_factor(a)
    with arriving(f"{letter}GETRS", n, "lapack"):
        np.testing.assert_allclose(scipy.linalg.lu_solve(factors, a.conj().T @ x, trans=2), x, tolerance)
    with arriving(f"{letter}GETRI", n, path):
        np.testing.assert_allclose(scipy.linalg.inv(a) @ (a @ x), x, tolerance)
    if letter in "SC":  # NumPy computes in double precision
        return
    with arriving(f"{letter}GESV", n, path):
        np.testing.assert_allclose(np.linalg.solve(a, a @ x), x, tolerance)
    with arriving(f"{letter}GETRF", n, path):
        sign, _ = np.linalg.slogdet(a)
    pivots, swaps = np.diag(factors[0]), np.sum(factors[1] != np.arange(n))
    np.testing.assert_allclose(sign, (-1) ** swaps * np.prod(pivots / abs(pivots)), tolerance)
    with arriving(f"{letter}GESV", n, path), np.testing.assert_raises(np.linalg.LinAlgError):
        np.linalg.inv(0 * a)


def check_determinants(n: int, path: str) -> None:
    with arriving("DGETRF", n, path):
        assert np.linalg.det(np.eye(n)) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        np.testing.assert_allclose(np.linalg.slogdet(1e308 * np.eye(n)), (1, n * np.log(1e308)))


def check_function_pointer() -> None:
    """As Numba calls it, from code that is linked with no LAPACK."""
    capsule = ctypes.py_object(vars(scipy.linalg.cython_lapack)["__pyx_capi__"]["dgetrf"])
    name, pointer = ctypes.pythonapi.PyCapsule_GetName, ctypes.pythonapi.PyCapsule_GetPointer
    name.restype, pointer.restype = ctypes.c_char_p, ctypes.c_void_p
    getrf = ctypes.CFUNCTYPE(None, *6 * [ctypes.c_void_p])(pointer(capsule, name(capsule)))
    n, ipiv, info = (np.array(values, np.int32) for values in ([2], [0, 0], [-7]))
    a = np.array([1.0, 2.0, 1.0, 4.0])
    with arriving("DGETRF", 2, "lapack"):
        getrf(*(array.ctypes.data for array in (n, n, a, n, ipiv, info)))
    assert (list(info), list(ipiv), list(a)) == ([0], [2, 2], [2, 0.5, 4, -1])


def libraries_and_threads() -> tuple[set[str], int]:
    maps = Path("/proc/self/maps").read_text()
    return set(re.findall(r"\S*(?:blas|libdlu)\S*", maps)), len(os.listdir("/proc/self/task"))


def check_all(n: int, path: str) -> None:
    before = libraries_and_threads()
    check_determinants(n, path)
    for letter, dtype in zip("SDCZ", ("float32", "float64", "complex64", "complex128"), strict=True):
        check(letter, dtype, n, path)
    check_function_pointer()
    assert path != "lapack" or libraries_and_threads() == before


if sys.argv[1] == "failing":
    with arriving("DGETRF", LARGE, "native"), np.errstate(invalid="ignore"):
        assert np.isnan(np.linalg.det(np.eye(LARGE)))
    check_determinants(LARGE, "lapack")
else:
    check_all(SMALL, "lapack")
    check_all(LARGE, sys.argv[1])
print(f"NumPy {np.__version__} and SciPy {scipy.__version__} passed")
