from pathlib import Path

import numpy as np
import pytest

import ballpass as bp

CHANNELS = [("DE", "g"), ("Run/tacho", None), ("a.x", None), ("b.x", None), ("0", None)]
RECORDING = bp.Recording(
    Path("pump.tdms"), "TDMS", tuple(bp.Channel(n, np.ones(3), unit=u) for n, u in CHANNELS)
)


@pytest.mark.parametrize(
    ("key", "name"),
    [("DE", "DE"), ("de", "DE"), ("DE (g)", "DE"), ("Tacho", "Run/tacho"), (0, "DE"), ("0", "0")],
)
def test_a_channel_is_found_as_users_type_it(key, name):
    assert RECORDING.channel(key).name == name


@pytest.mark.parametrize("key", ["x", "motor", 5, -1])
def test_an_unknown_or_ambiguous_channel_lists_the_names(key):
    with pytest.raises(bp.BallpassError, match="1: 'Run/tacho'"):
        RECORDING.channel(key)
