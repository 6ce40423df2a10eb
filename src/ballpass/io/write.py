"""Writing signals to files that ``read`` and other programs can open."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ballpass.errors import ArgumentError
from ballpass.io.atomic import replacing
from ballpass.validation import FloatArray, as_sample_rate, as_signal

# A spreadsheet runs a cell that starts with one of these as a formula.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_signals(
    path: str | os.PathLike[str],
    columns: Mapping[str, ArrayLike],
    fs: float,
    *,
    unit: str | None = None,
) -> None:
    """Write equally long signals, sampled at ``fs`` Hz, in the format that the extension names.

    ``.csv`` has a time column in seconds and headings such as ``name (unit)``. ``.wav`` holds
    32-bit floats, neither clipped nor rescaled, with the names, unit and exact rate in its
    comment. ``.npy`` is a bare array of shape (samples,) or (samples, columns), which has no
    room for a rate. The file is written whole or not at all.
    """
    check_signal_name(path)
    fs = as_sample_rate(fs)
    signals = {
        name: as_signal(x, allow_constant=True, name=f"column {name!r}")
        for name, x in columns.items()
    }
    if len({x.size for x in signals.values()}) != 1:
        raise ArgumentError(f"Cannot write {path}: it needs one or more columns of equal length.")
    with replacing(path) as temporary:
        _WRITERS[Path(path).suffix.lower()](temporary, signals, fs, unit)


def check_signal_name(path: str | os.PathLike[str]) -> None:
    """Refuse a name whose extension is no format that signals are written in."""
    if Path(path).suffix.lower() not in _WRITERS:
        raise ArgumentError(f"Cannot write {path}: its name must end in {', '.join(_WRITERS)}.")


def _write_csv(path: Path, signals: dict[str, FloatArray], fs: float, unit: str | None) -> None:
    import polars as pl

    length = len(next(iter(signals.values())))
    table: dict[str, FloatArray] = {"time (s)": np.arange(length) / fs}
    for name, x in signals.items():
        heading = f"{name} ({unit})" if unit else name
        table["'" + heading if heading.startswith(FORMULA_STARTS) else heading] = x
    with path.open("wb") as file:
        pl.DataFrame(table).write_csv(file)


def _write_npy(path: Path, signals: dict[str, FloatArray], fs: float, unit: str | None) -> None:
    with path.open("wb") as file:
        np.save(file, np.column_stack(list(signals.values())).squeeze())


def _write_wav(path: Path, signals: dict[str, FloatArray], fs: float, unit: str | None) -> None:
    import soundfile

    frames = np.column_stack(list(signals.values())).astype(np.float32)
    # Plain WAV counts its bytes in 32 bits.
    container = "WAV" if frames.nbytes < 2**32 - 2**16 else "RF64"
    try:
        with soundfile.SoundFile(
            path, "w", max(round(fs), 1), len(signals), "FLOAT", format=container
        ) as file:
            file.comment = json.dumps({"channels": list(signals), "fs": fs, "unit": unit})
            file.write(frames)
    except (soundfile.SoundFileError, OverflowError) as error:
        raise OSError(str(error)) from error


_WRITERS = {".csv": _write_csv, ".npy": _write_npy, ".wav": _write_wav}
