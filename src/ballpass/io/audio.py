"""WAV and FLAC."""

from pathlib import Path

import soundfile

from ballpass.io.contents import Contents, as_samples
from ballpass.recording import Channel


def read(path: Path) -> Contents:
    frames, fs = soundfile.read(path, always_2d=True)
    return Contents(
        [
            Channel(f"ch{i}", as_samples(x), float(fs), None, "header")
            for i, x in enumerate(frames.T)
        ]
    )
