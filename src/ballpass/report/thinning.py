"""Fewer points for display, with every peak kept."""

import numpy as np
from numpy.typing import NDArray

from ballpass.validation import FloatArray


def thin(values: FloatArray, points: int) -> NDArray[np.intp]:
    """Rising indices of at most ``points`` values: the lowest and highest of each equal block.

    Examples
    --------
    >>> thin(np.array([0.0, 9, 1, 2, 3, 3, -7, 4]), 4).tolist()
    [0, 1, 6, 7]
    """
    if values.size <= points:
        return np.arange(values.size)
    length = -(-values.size // (points // 2))
    whole = values.size - values.size % length
    kept = []
    for first, blocks in ((0, values[:whole].reshape(-1, length)), (whole, values[None, whole:])):
        if blocks.size:
            starts = first + length * np.arange(len(blocks))
            kept += [starts + blocks.argmin(axis=1), starts + blocks.argmax(axis=1)]
    return np.unique(np.concatenate(kept))
