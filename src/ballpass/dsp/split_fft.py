"""One long single-precision FFT as many short ones (Bailey's four steps).

Laid out as a matrix, the samples are transformed by columns, turned by a phase, and transformed by
rows. SciPy runs short transforms side by side, and each stays in the cache.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import fft

from ballpass.validation import FloatArray

# Values turned and transformed at a time.
_BLOCK = 1 << 16


def real_spectrum(x: FloatArray, first: int, stop: int) -> np.ndarray:
    """``rfft(x)[first:stop]``."""
    height = _height(x.size)
    half = _finish(fft.rfft(x.reshape(height, -1), axis=0), x.size)
    columns = slice(first // height, -(-stop // height))
    # The lines that a real transform leaves out mirror the others.
    mirrored = half[(height - 1) // 2 : 0 : -1, ::-1][:, columns]
    lines = np.empty((mirrored.shape[1], height), half.dtype)
    lines[:, : len(half)] = half[:, columns].T
    np.conjugate(mirrored.T, out=lines[:, len(half) :])
    return lines.ravel()[first % height :][: stop - first]


def inverse_magnitude(lines: np.ndarray, size: int) -> FloatArray:
    """``abs(ifft(lines, size, norm="forward"))``."""
    padded = np.zeros(size, lines.dtype)
    np.conjugate(lines, out=padded[: lines.size])
    columns = fft.fft(padded.reshape(_height(size), -1), axis=0, overwrite_x=True)
    return np.abs(_finish(columns, size)).T.ravel()


def _height(size: int) -> int:
    """The divisor that makes the matrix most nearly square."""
    return next(rows for rows in range(math.isqrt(size), 0, -1) if size % rows == 0)


def _finish(matrix: np.ndarray, size: int) -> np.ndarray:
    """The last steps, in place. Line ``row + height * column`` ends up at that row and column."""
    within, between = _phases(*matrix.shape, size)
    for number, phase in enumerate(between):
        block = matrix[number * len(within) :][: len(within)]
        block *= within[: len(block)]
        if number:
            block *= phase
        block[:] = fft.fft(block, overwrite_x=True)
    return matrix


@lru_cache(maxsize=8)
def _phases(rows: int, columns: int, size: int) -> list[np.ndarray]:
    """Two factors of ``exp(-2 pi i row column / size)``: within a block of rows, and per block."""
    step = min(rows, 4 * math.ceil(_BLOCK / columns / 4))
    numbers = np.concatenate([np.arange(step), np.arange(0, rows, step)])
    angles = np.outer(numbers * (-2 * np.pi / size), np.arange(columns)).astype(np.float32)
    phases = np.empty(angles.shape, np.complex64)
    phases.real, phases.imag = np.cos(angles), np.sin(angles)
    return np.split(phases, [step])
