"""Delimited text."""

from pathlib import Path

import polars as pl

from ballpass.io.contents import Contents, as_samples
from ballpass.io.units import split_unit
from ballpass.recording import Channel


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        first = file.readline()
    named = first.lstrip(b'"')[:1].isalpha()
    separator = "\t" if b"\t" in first else ","
    table = pl.read_csv(path, has_header=named, separator=separator, infer_schema_length=None)
    fs, channels = None, []
    for index, column in enumerate(table):
        name, unit = split_unit(column.name) if named else (f"ch{index}", None)
        x = as_samples(column.to_numpy())
        if name.lower() in ("t", "time", "time_s"):
            fs = float((x.size - 1) / (x[-1] - x[0]))
        else:
            channels.append(Channel(name, x, fs, unit, "time column" if fs else None))
    return Contents(channels)
