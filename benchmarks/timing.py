"""Timing two calls side by side."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Race:
    """Our best time and a peer's, in seconds. ``target`` is the least ``peer / ours`` aimed at."""

    name: str
    peer_name: str
    ours: float
    peer: float
    target: float

    def __str__(self) -> str:
        ratio = self.peer / self.ours
        return (
            f"{self.name:<44} {1e3 * self.ours:9.2f} ms | {self.peer_name:<28}"
            f"{1e3 * self.peer:9.2f} ms | {ratio:6.2f}x, target {self.target:.2f}x"
            f"{'' if ratio >= self.target else '  SHORT'}"
        )


def best_times(*calls: Callable[[], object], seconds: float = 1.5) -> list[float]:
    """Each call's fastest run on one thread. Turns alternate, so all see the same machine."""
    for call in calls:
        call()
    best = [float("inf")] * len(calls)
    with threadpool_limits(1):
        deadline, rounds = time.perf_counter() + seconds, 0
        while rounds < 3 or time.perf_counter() < deadline:
            rounds += 1
            for index, call in enumerate(calls):
                start = time.perf_counter()
                call()
                best[index] = min(best[index], time.perf_counter() - start)
    return best


def race(
    name: str, ours: Callable[[], object], peer_name: str, peer: Callable[[], object], target: float
) -> Race:
    """Time ``ours`` beside ``peer``."""
    return Race(name, peer_name, *best_times(ours, peer), target)


def command(*arguments: object, **options) -> None:
    """Run ``ballpass`` in a new process, as a user does."""
    line = [sys.executable, "-m", "ballpass", *map(str, arguments)]
    subprocess.run(line, check=True, capture_output=True, **options)
