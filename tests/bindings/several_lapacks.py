"""The preloaded drop-in beside LAPACKs of both integer widths, loaded as Python loads its modules.

Usage: several_lapacks.py SCENARIO CLIENT_32 CLIENT_64, where the clients are builds of lapack_client.c.
"""

import ctypes
import math
import sys
from pathlib import Path

scenario, path_32, path_64 = sys.argv[1:]
Integer = type[ctypes.c_int32] | type[ctypes.c_int64]


def factor_by_tail_call(client: ctypes.CDLL, integer: Integer) -> tuple[int, list[int], list[float]]:
    a, ipiv, info = (ctypes.c_double * 4)(1, 2, 1, 4), (integer * 2)(-7, -7), integer(-7)
    client.tail_call_getrf(ctypes.byref(integer(2)), a, ipiv, ctypes.byref(info))
    return info.value, ipiv[:], a[:]


FACTORED = 0, [2, 2], [2, 0.5, 4, -1]


def side_by_side() -> None:
    clients = ctypes.CDLL(path_32), ctypes.CDLL(path_64)
    assert [client.count_failures() for client in 2 * clients] == [0, 0, 0, 0]


def later_global() -> None:
    """The first client was bound before the other LAPACK reached the global scope."""
    first, _ = ctypes.CDLL(path_64), ctypes.CDLL(path_32, ctypes.RTLD_GLOBAL)
    assert first.count_failures() == 0


def global_ilp64() -> None:
    client = ctypes.CDLL(path_64, ctypes.RTLD_GLOBAL)
    assert client.count_failures() == 0
    assert factor_by_tail_call(client, ctypes.c_int64) == FACTORED


def tail_call() -> None:
    """The large calls come first, since they may bring in libdlu's BLAS, which has 32-bit integers."""
    client = ctypes.CDLL(path_64)
    assert client.count_failures() == 0
    assert factor_by_tail_call(client, ctypes.c_int64) == FACTORED


def ambiguous_tail_call() -> None:
    client = ctypes.CDLL(path_32)
    assert factor_by_tail_call(client, ctypes.c_int32) == FACTORED
    info, _, a = factor_by_tail_call(ctypes.CDLL(path_64), ctypes.c_int64)
    assert info != 0
    assert all(map(math.isnan, a))


def without_libdlu() -> None:
    side_by_side()
    assert "libdlu.so" not in Path("/proc/self/maps").read_text()


globals()[scenario]()
