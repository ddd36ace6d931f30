"""Timing a call in a process of its own, with that process's peak memory."""

import multiprocessing
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor


def in_new_process(function, *arguments):
    """The dict that `function` returns there, plus "peak MB", which includes the libraries and the input."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, *arguments).result()


def _with_peak(function, *arguments):
    warnings.simplefilter("ignore")
    row = function(*arguments)
    # macOS counts in bytes and Linux in kilobytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return row | {"peak MB": round(peak)}


def timed(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result
