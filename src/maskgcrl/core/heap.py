"""Keeps a process's memory management out of its control periods."""

import ctypes
import gc

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def settle_heap() -> None:
    """Call it once the libraries are loaded."""
    # A full collection over the libraries' objects takes longer than a control period.
    gc.collect()
    gc.freeze()
    # glibc would give each image's buffer back to the kernel, and fault in its pages for the next.
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    mallopt(_M_TRIM_THRESHOLD, 64 << 20)
