"""``diagnose`` through the library and the command: small, first run, and an hour long.

The peer is optional: ``pip install predictive-maintenance-mcp``.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import soundfile
from scipy import fft, signal

import ballpass as bp
from benchmarks.timing import Race, best_times, command, race

FS, RPM = 12_000, 1797
KNOWN = ("--rpm", RPM, "--bearing", 6205)


def races() -> Iterator[Race]:
    x = bp.simulate("inner", fs=FS, duration=10, gear_teeth=23).signal
    ours = partial(bp.diagnose, x, FS, rpm=RPM, bearing=bp.Bearing.lookup("6205"))
    assert ours().faults[0].element == "inner"
    name = f"diagnose, {x.size:,} samples"
    yield race(name, ours, "SciPy envelope spectrum", partial(bare_envelope, x), 1 / 6.5)
    try:
        from predictive_maintenance_mcp.diagnostics.bearing_analyzer import check_frequency_set
    except ImportError as error:
        print(f"Skipped the race against predictive-maintenance-mcp: {error}", file=sys.stderr)
    else:
        names = ("BPFO", "BPFI", "BSF", "FTF")
        rates = {name: getattr(ours().bearing, name.lower()) * RPM / 60 for name in names}
        peer = partial(check_frequency_set, x, FS, rates, RPM)
        yield race(name, ours, "predictive-maintenance-mcp", peer, 2)
    with tempfile.TemporaryDirectory() as folder:
        yield from _command_races(x, Path(folder))
        _show_hour(Path(folder))


def bare_envelope(x):
    return np.abs(fft.rfft(np.abs(signal.hilbert(x))))


def _command_races(x, folder: Path) -> Iterator[Race]:
    from scipy.io import savemat

    np.save(folder / "x.npy", x)
    np.savetxt(folder / "x.csv", x, fmt="%.6f")
    savemat(folder / "x.mat", {"x": x})
    importing = partial(subprocess.run, [sys.executable, "-c", "import scipy.signal"], check=True)
    for kind in ("npy", "csv", "mat"):
        ours = partial(command, "diagnose", folder / f"x.{kind}", "--fs", FS, *KNOWN)
        yield race(f"ballpass diagnose x.{kind}", ours, "import scipy.signal", importing, 1 / 1.5)
    yield Race("ballpass --help", "time allowed", *best_times(partial(command, "--help")), 0.3, 1)
    for method in ("auto", "lapgauss", "ksvd", "cyclic"):
        cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / method)}
        start = time.perf_counter()
        command("diagnose", folder / "x.npy", "--fs", FS, *KNOWN, "--method", method, env=cold)
        seconds = time.perf_counter() - start
        yield Race(f"first run, --method {method}", "time allowed", seconds, 15, 1)


def _show_hour(folder: Path) -> None:
    """An hour at 51.2 kHz, in which the fault shows for half a minute."""
    fs, path = 51_200, folder / "hour.wav"
    generator, damage = np.random.default_rng(0), bp.simulate(fs=fs, duration=30).impacts
    with soundfile.SoundFile(path, "w", fs, 1, "PCM_24") as file:
        for block in range(120):
            file.write(0.02 * (generator.standard_normal(damage.size) + damage * (block == 77)))
    arguments = [sys.executable, "-m", "ballpass", "diagnose", path, *KNOWN, "--json"]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, arguments)), stdout=subprocess.PIPE) as process:
        while process.status() != psutil.STATUS_ZOMBIE and process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        fault = json.load(process.stdout)["channels"][0]["faults"][0]
    assert fault["element"] == "outer"
    assert 2290 < fault["interval"][0] < 2340
    print(f"An hour at 51.2 kHz: {time.perf_counter() - start:.1f} s, {peak / 1e9:.2f} GB at most")


if __name__ == "__main__":
    for result in races():
        print(result)
