import numpy as np
import pytest

import ballpass as bp
from ballpass.io.atomic import replacing
from ballpass.io.write import write_signals
from tests.io.files import X, Y


@pytest.mark.parametrize("name", ["a.csv", "a.WAV", "a.npy"])
def test_what_is_written_reads_back(tmp_path, name):
    write_signals(tmp_path / name, {"raw": 500 * X, "clean": Y}, 48828.125, unit="m/s²")
    channels = bp.read(tmp_path / name).channels
    np.testing.assert_allclose([c.samples for c in channels], [500 * X, Y], rtol=1e-7)
    if name != "a.npy":
        assert [(c.name, c.fs, c.unit) for c in channels] == [
            (label, pytest.approx(48828.125), "m/s²") for label in ("raw", "clean")
        ]


def test_a_name_is_never_a_spreadsheet_formula(tmp_path):
    write_signals(tmp_path / "a.csv", {"=1+1": X}, 100)
    assert (tmp_path / "a.csv").read_text().startswith("time (s),'=1+1\n")


def test_bad_targets_are_refused(tmp_path):
    for path, cause in ((tmp_path / "a.txt", r"\.csv"), (tmp_path / "no" / "a.csv", "folder")):
        with pytest.raises(bp.BallpassError, match=cause):
            write_signals(path, {"x": X}, 100)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(bp.BallpassError, match=r"a\.txt: Disk full"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError(28, "Disk full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
