"""What a diagnosis holds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

from ballpass.bearing import Bearing, Element
from ballpass.dsp.levels import Levels
from ballpass.extraction.result import Extraction
from ballpass.validation import FloatArray

Status = Literal["healthy", "suspect", "fault", "unusable"]
Confidence = Literal["high", "moderate", "low"]
Meaning = Literal["fault", "suspect", "clear", "unexplained", "explained"]

ELEMENT_NAMES: Mapping[Element, str] = {
    "outer": "outer race",
    "inner": "inner race",
    "ball": "rolling element",
    "cage": "cage or rolling element",
}
LINE_NAMES: Mapping[Element, str] = {
    "outer": "BPFO",
    "inner": "BPFI",
    "ball": "2 x BSF",
    "cage": "FTF",
}


@dataclass(frozen=True, eq=False, repr=False)
class ModulationSpectrum:
    """The envelope spectrum of one whitened band. ``depths`` are shares of the mean envelope."""

    frequencies: FloatArray
    depths: FloatArray
    band: tuple[float, float]


@dataclass(frozen=True, eq=False, repr=False)
class BandMap:
    """Every band searched (low and high edge in Hz, one per row), and its kurtosis."""

    bands: FloatArray
    kurtosis: FloatArray


@dataclass(frozen=True)
class Line:
    """One envelope line: a harmonic of a family or, if ``sideband`` is not 0, beside one."""

    harmonic: int
    sideband: int
    frequency: float
    depth: float
    """Depth of modulation, as a share of the mean envelope."""


@dataclass(frozen=True)
class Alternative:
    """Another possible cause of a family, and why it fits or does not."""

    source: str
    ruled_out: bool
    reason: str

    def overruled(self, why: str) -> "Alternative":
        """Ruled out, even if its frequency fits."""
        return (
            self if self.ruled_out else Alternative(self.source, True, f"{self.reason}, but {why}")
        )


@dataclass(frozen=True, repr=False)
class Finding:
    """A family of envelope lines with its evidence. Frequencies are in Hz."""

    element: Element | None
    """The bearing element whose frequency it has, if any."""
    frequency: float
    order: float | None
    """``frequency`` over the shaft speed, if that is known."""
    expected_frequency: float | None
    strength: float
    """Depth of modulation in the harmonics, leaving out the deepest: root sum of squares."""
    depth: float
    """The same with the deepest."""
    significance: float
    """Standard deviations above the noise floor, leaving out the clearest harmonic."""
    noise_depth: float
    """The depth below which a line in the band is lost in the noise."""
    rival_depth: float
    """The deepest line in the band that no family with a known cause accounts for."""
    neighbour_depth: float
    """The deepest line in the band of another bearing element's family."""
    clutter_depth: float
    """The deepest line in the band that is no bearing harmonic: sidebands and shaft lines count."""
    shaft_depth: float
    """The deepest shaft harmonic in the band."""
    kurtosis: float
    """Of the band: 3 for Gaussian noise, more for impacts."""
    repeatability: float | None
    """For a race's family on a shaft harmonic: the waveform's correlation one turn later."""
    band: tuple[float, float]
    interval: tuple[float, float]
    """The stretch of the recording it was measured in, in seconds."""
    harmonics: tuple[Line, ...]
    sidebands: tuple[Line, ...]
    sideband_spacing: float | None
    alternatives: tuple[Alternative, ...]
    spectrum: ModulationSpectrum = field(repr=False, compare=False)
    band_strengths: FloatArray = field(repr=False, compare=False)
    """``strength`` in each band of the diagnosis's ``band_map``."""

    @property
    def other_source(self) -> str | None:
        """A cause other than the bearing that could not be ruled out."""
        return next((other.source for other in self.alternatives if not other.ruled_out), None)

    def __repr__(self) -> str:
        name = self.element or self.other_source or "unexplained"
        order = "" if self.order is None else f" ({self.order:.3f} orders)"
        return f"<Finding: {name} at {self.frequency:.2f} Hz{order}, strength {self.strength:.2f}>"


@dataclass(frozen=True)
class Speed:
    """The shaft speed that the diagnosis used, beside the mean of what was given."""

    rpm: float
    given_rpm: float
    source: str
    """How the one became the other, in words."""
    varying: bool = False
    """Whether the signal was resampled in angle. Frequencies are then those at the mean speed."""

    @property
    def description(self) -> str:
        """The speed used and where it came from."""
        given = "" if self.rpm == self.given_rpm else f"; {self.given_rpm:.0f} given"
        varying = " on average, resampled in angle" if self.varying else ""
        return f"{self.rpm:.1f} rpm{varying} ({self.source}{given})"


@dataclass(frozen=True)
class Flag:
    """Something wrong with the measurement."""

    kind: str
    message: str


@dataclass(frozen=True)
class Severity:
    """Velocity RMS from 10 to 1000 Hz in mm/s, and its ISO 20816-3 zone if the machine is given."""

    velocity_rms: float
    zone: str | None
    machine_group: int | None
    support: str | None

    @property
    def description(self) -> str:
        """The velocity and, if known, the zone."""
        zone = f", ISO 20816-3 zone {self.zone} (group {self.machine_group}, {self.support})"
        return f"{self.velocity_rms:.2f} mm/s RMS, 10-1000 Hz{zone if self.zone else ''}"


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """The verdict on one channel. Each tuple of findings has the strongest first."""

    status: Status
    summary: str
    """The finding, in one sentence."""
    advice: str
    """What to do next."""
    fs: float
    duration: float
    unit: str | None
    method: str
    bearing: Bearing | None
    speed: Speed | None
    levels: Levels
    severity: Severity | None
    flags: tuple[Flag, ...]
    """For an unusable recording, the first is the reason."""
    confidence: Confidence | None = None
    interval: tuple[float, float] | None = None
    """The stretch that the verdict rests on, in seconds."""
    faults: tuple[Finding, ...] = ()
    suspects: tuple[Finding, ...] = ()
    """Families at a fault frequency that are too weak or too ambiguous to call a fault."""
    unexplained: tuple[Finding, ...] = ()
    """Impact families that match nothing known."""
    explained: tuple[Finding, ...] = ()
    """Impact families put down to the shaft, a gear, the mains or a listed frequency."""
    strengths: Mapping[Element, float] = field(default_factory=dict)
    """The strength at each fault frequency, damaged or not, for trending."""
    spectrum: ModulationSpectrum | None = field(default=None, repr=False, compare=False)
    """Of the most impulsive band. Each finding holds that of its own band."""
    band_map: BandMap | None = field(default=None, repr=False, compare=False)
    extraction: Extraction | None = field(default=None, repr=False, compare=False)
    """What ``method`` extracted from ``interval``; None for ``"auto"``."""

    @property
    def rpm(self) -> float | None:
        """The shaft speed used."""
        return None if self.speed is None else self.speed.rpm

    @property
    def leading(self) -> Finding | None:
        """The finding that the verdict rests on, or else the strongest explained one."""
        return next(iter(self.faults + self.unexplained + self.suspects + self.explained), None)

    @property
    def expected(self) -> dict[Element, float]:
        """Each element's impact rate in Hz at the speed used; empty without bearing and speed."""
        if self.bearing is None or self.speed is None:
            return {}
        return {name: self.bearing.impact_order(name) * self.speed.rpm / 60 for name in LINE_NAMES}

    def readings(self) -> Iterator[tuple[Meaning, Element | None, Finding | None]]:
        """What to make of each element of the bearing, then of each other family."""
        named: dict[Element | None, tuple[Meaning, Finding]] = {}
        named |= {finding.element: ("suspect", finding) for finding in self.suspects}
        named |= {finding.element: ("fault", finding) for finding in self.faults}
        for element in self.expected:
            if element in named:
                yield named[element][0], element, named[element][1]
            else:
                yield "clear", element, None
        yield from (("unexplained", None, finding) for finding in self.unexplained)
        yield from (("explained", None, finding) for finding in self.explained)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the arrays, ready for JSON."""
        return _plain(self) | {"rpm": self.rpm, "expected": self.expected}

    def __repr__(self) -> str:
        return f"<Diagnosis: {self.status}. {self.summary}>"


def _plain(value: Any) -> Any:
    """Dataclasses as dictionaries, without the fields of arrays, which have no repr."""
    if is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in fields(value) if f.repr}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return dict(value) if isinstance(value, Mapping) else value
