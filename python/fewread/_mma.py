"""Tensor-core arithmetic, bit for bit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._core import InputError
from ._interrupt import interruptibly
from ._keywords import documented, flags_of
from ._reading import matrix

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import MmaOptions


@documented("mma", without=("out", "timing"))
def mma(a: ArrayLike, b: ArrayLike, c: ArrayLike | None = None, **options: Unpack[MmaOptions]) -> Any:
    """alpha a @ b + beta c in float32, as a tensor core computes it. Two vectors give their dot product."""
    left, right = matrix(a, "a"), matrix(b, "b")
    if np.ndim(b) == 1:
        right = right.reshape(-1, 1)
    shape = (*np.shape(a)[:-1], *np.shape(b)[1:])
    try:
        added = None if c is None else matrix(np.broadcast_to(c, shape).reshape(len(left), right.shape[1]), "c")
    except ValueError:
        raise InputError(f"c is not real numbers that fit the product, whose shape is {shape}.") from None
    with flags_of("mma", (), options) as (_, flags):
        return interruptibly(lambda: _core.multiply_add(left, right, added, flags)).reshape(shape)[()]


@documented("mma", without=("out", "timing", "alpha", "beta"))
def mma_words(a: ArrayLike, b: ArrayLike, c: ArrayLike = 0, **options: Unpack[MmaOptions]) -> NDArray[np.uint32]:
    """The words of d = c + sum of a b over the last axis, from the words of a, b and c. Other axes broadcast."""
    x, y, z = parts = np.atleast_1d(a), np.atleast_1d(b), np.asarray(c)[..., None]
    if any(part.dtype.kind not in "iu" or (part != part.astype(np.uint32)).any() for part in parts):
        raise InputError("words are whole numbers of up to 32 bits, such as 0x3c00. For values, use mma.")
    if x.shape[-1] != y.shape[-1]:
        raise InputError(f"a has {x.shape[-1]} words to a sum, and b has {y.shape[-1]}. Give as many of each.")
    shape = np.broadcast_shapes(x.shape[:-1], y.shape[:-1], z.shape[:-1])
    rows = np.concatenate([np.broadcast_to(part.astype(np.uint32), (*shape, part.shape[-1])) for part in parts], -1)
    with flags_of("mma", (), options) as (_, flags):
        results = interruptibly(lambda: _core.dot_words(np.ascontiguousarray(rows.reshape(-1, rows.shape[-1])), flags))
    return np.array(results, np.uint32).reshape(shape)
