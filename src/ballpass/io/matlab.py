"""MATLAB files."""

from pathlib import Path

from scipy.io import loadmat

from ballpass.io.contents import Contents, as_samples
from ballpass.recording import Channel


def read(path: Path) -> Contents:
    variables = loadmat(path, simplify_cells=True)
    for value in list(variables.values()):
        if isinstance(value, dict):
            variables |= value
    fs = next((float(variables[key]) for key in ("fs", "Fs", "sr") if key in variables), None)
    return Contents(
        [
            Channel(name, as_samples(value), fs, None, (fs and "variable") or None)
            for name, value in variables.items()
            if getattr(value, "ndim", 0) == 1
        ]
    )
