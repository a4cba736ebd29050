"""Matrix products for spaCy on the processors that its BLIS does not know, such as AMD's since Zen 4.

There BLIS falls back to portable code, though its own AVX2 kernel runs three times as fast. NumPy's products are as
fast, but they round a row by its place in the matrix, so a sentence's tags would depend on its batch.
"""

from ctypes import CDLL, byref, c_char_p, c_float, c_int64, c_uint32, c_void_p
from typing import Any

import blis.about
import blis.cy
import numpy as np
from thinc.api import NumpyOps

_KNOWN_RELEASE = "1.3."  # of the package, whose C functions are called here
_AS_IS, _TRANSPOSED = 0, 8  # BLIS's `trans_t`


class _Avx2Ops(NumpyOps):
    def __init__(self, library: CDLL, context: c_void_p) -> None:
        super().__init__()
        self._library, self._context = library, context

    def gemm(self, x: Any, y: Any, *, out: Any = None, trans1: bool = False, trans2: bool = False) -> Any:
        """Layers predict with `x @ y.T`. Any other product is left to thinc."""
        if trans1 or not trans2 or x.shape[1] != y.shape[1]:
            return super().gemm(x, y, out=out, trans1=trans1, trans2=trans2)
        x, y = np.ascontiguousarray(x, np.float32), np.ascontiguousarray(y, np.float32)
        product = np.zeros((len(x), len(y)), np.float32)
        sizes = map(c_int64, (*product.shape, x.shape[1]))
        alpha, beta = byref(c_float(1)), byref(c_float(0))
        self._library.bli_sgemm_ex(
            _AS_IS,
            _TRANSPOSED,
            *sizes,
            alpha,
            *_matrix(x),
            *_matrix(y),
            beta,
            *_matrix(product),
            self._context,
            None,
        )
        if out is not None:
            out[:] = product
        return product if out is None else out


def avx2_ops() -> NumpyOps | None:
    """None if BLIS has chosen a kernel for this processor, or if the AVX2 one is missing or cannot run."""
    if not blis.about.__version__.startswith(_KNOWN_RELEASE):
        return None
    library = CDLL(blis.cy.__file__)
    if not hasattr(library, "bli_cntx_init_haswell"):  # as on ARM and on Windows
        return None
    library.bli_init()
    library.bli_arch_string.restype = c_char_p
    library.bli_gks_lookup_nat_cntx.restype = c_void_p
    *others, chosen = map(library.bli_arch_string, range(library.bli_arch_query_id() + 1))
    processor = c_uint32(), c_uint32(), c_uint32()  # its family, model and features
    library.bli_cpuid_query(*map(byref, processor))
    if chosen != b"generic" or not library.bli_cpuid_is_haswell(*processor):
        return None
    return _Avx2Ops(library, c_void_p(library.bli_gks_lookup_nat_cntx(others.index(b"haswell"))))


def _matrix(array: np.ndarray) -> tuple[c_void_p, c_int64, c_int64]:
    """Its address, and the steps from one row and from one column to the next."""
    return c_void_p(array.ctypes.data), c_int64(array.shape[1]), c_int64(1)
