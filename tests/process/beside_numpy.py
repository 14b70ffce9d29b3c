"""Loads libdlu beside NumPy and SciPy. The arguments are the library of solves, and the steps in order."""

import ctypes
import importlib
import os
import sys

for step in sys.argv[2:]:
    if step == "solve":
        assert ctypes.CDLL(sys.argv[1], sys.getdlopenflags()).solve_systems() == 0
    elif step == "global":
        sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
    else:
        numpy = importlib.import_module("numpy")
        matrix = numpy.random.default_rng(1).random((300, 300))
        assert numpy.allclose(importlib.import_module(step).solve(matrix, matrix.sum(axis=1)), 1)
