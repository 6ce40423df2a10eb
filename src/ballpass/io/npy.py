"""NumPy arrays."""

from pathlib import Path

import numpy as np

from ballpass.io.contents import Contents, as_samples
from ballpass.recording import Channel


def read(path: Path) -> Contents:
    array = np.atleast_2d(np.load(path, allow_pickle=False))
    rows = array.T if array.shape[0] > array.shape[1] else array
    return Contents([Channel(f"ch{index}", as_samples(row)) for index, row in enumerate(rows)])
