"""The table of file formats, and ``read``."""

import os
from importlib import import_module
from pathlib import Path

from ballpass.errors import FileError
from ballpass.io import settings
from ballpass.io.contents import Unreadable
from ballpass.recording import Recording
from ballpass.validation import as_positive

FORMATS = {".npy": "npy", ".mat": "matlab", ".wav": "audio"}


def read(
    path: str | os.PathLike[str],
    *,
    fs: float | None = None,
    unit: str | None = None,
    sensitivity: float | None = None,
) -> Recording:
    """Read the signal channels of a recording."""
    path = Path(path)
    module = FORMATS.get(path.suffix.lower(), "text")
    try:
        contents = import_module(f"ballpass.io.{module}").read(path)
    except (Unreadable, OSError, ValueError) as error:
        raise FileError(f"Cannot read {path}: {error}") from error
    channels, notes = contents.channels, contents.notes
    if fs is not None:
        channels = settings.with_rate(channels, as_positive(fs, "fs"), notes)
    if sensitivity is not None:
        channels = settings.in_g(channels, as_positive(sensitivity, "sensitivity"), unit, notes)
    elif unit:
        channels = settings.with_unit(channels, unit, notes)
    return Recording(path, module, tuple(channels), contents.start_time, tuple(notes))
