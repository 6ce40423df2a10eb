"""What every reader returns or raises, and the size limit they all keep."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ballpass.recording import Channel
from ballpass.validation import FloatArray

MAX_VALUES = 1_000_000_000
"""Over all channels: an hour at 51.2 kHz of four channels and a time column, 8 GB in memory."""


class Unreadable(Exception):
    """Why a file is refused, as the rest of the sentence "Cannot read FILE: ..."."""


@dataclass
class Contents:
    """What a reader found, before the caller's rate and unit are applied."""

    channels: list[Channel] = field(default_factory=list)
    start_time: datetime | None = None
    notes: list[str] = field(default_factory=list)


def check_size(values: float) -> None:
    """Refuse a file that holds, or claims to hold, too many values. Call before allocating."""
    if values > MAX_VALUES:
        raise Unreadable(
            f"it holds or claims {values:,.0f} values, and the size limit is {MAX_VALUES:,}. "
            "Export a shorter stretch or fewer channels."
        )


def as_samples(values: NDArray[Any]) -> FloatArray:
    """Contiguous floats in this machine's byte order: float32 stays, the rest becomes float64."""
    single = values.dtype.kind == "f" and values.dtype.itemsize == 4
    return np.ascontiguousarray(values, dtype=np.float32 if single else np.float64)
