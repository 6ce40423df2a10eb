"""Signals with no bearing damage that tempt a diagnosis to find some."""

import numpy as np
from scipy.signal import lfilter

import ballpass as bp

KINDS = ("white", "brown", "heavy-tailed", "knock", "buzz")
BEARINGS = ("6205", "6203", "ER-16K", "ZA-2115", "NU206-E", "22205-E1")


def fault_free(kind: str, seed: int) -> dict:
    """Arguments for ``diagnose``, with the rate, length, speed and bearing drawn at random."""
    generator = np.random.default_rng([seed, KINDS.index(kind)])
    fs = float(generator.choice([12_000, 20_000, 25_600, 51_200]))
    duration = float(generator.choice([1, 2, 5]))
    bearing = bp.Bearing.lookup(generator.choice(BEARINGS))
    rpm = generator.uniform(600, 3000)
    noise = kind if kind in KINDS[:3] else "white"
    x = bp.simulate(None, fs=fs, duration=duration, noise=noise, harmonics=0, seed=seed).signal
    if kind == "buzz":
        order = bearing.impact_order(generator.choice(["outer", "inner", "ball"]))
        rpm = 60 * 120 * generator.choice([0.98, 1.02]) / order
    if kind in ("knock", "buzz"):
        rate = 120 if kind == "buzz" else rpm / 60
        kicks = np.zeros(x.size)
        kicks[(np.arange(generator.uniform(), rate * duration) * fs / rate).astype(int)] = 1
        pole = np.exp(2 * np.pi * generator.uniform(0.1, 0.35) * (1j - 0.05))
        ringing = lfilter([1], [1, -pole], kicks).imag
        x = x + ringing / ringing.std() * 10 ** generator.uniform(-0.6, 0.6)
    return {"x": x, "fs": fs, "rpm": rpm, "bearing": bearing}
