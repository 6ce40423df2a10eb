"""The decision: from measured families to a status."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import isclose

from ballpass.diagnosis.attribution import USUAL_SLIP
from ballpass.diagnosis.evidence import Evidence
from ballpass.diagnosis.result import Alternative, BandMap, Finding, Status


@dataclass(frozen=True)
class Thresholds:
    """Strengths and depths are depths of modulation, so none depends on scale or record length."""

    clear_strength: float = 0.10
    """Sound bearings modulate their own running noise by several percent, and seldom more."""
    clear_lead: float = 2.5
    """They do so with many lines of like depth, whereas damage lifts one family above the rest."""
    deep_strength: float = 0.20
    """Impacts this deep are damage even among other lines."""
    ball_burst_depth: float = 0.21
    """A damaged ball skids, which blurs its harmonics, so its first line is counted too."""
    cage_burst_depth: float = 0.27
    """Balls of unequal size load even a sound bearing at the cage rate, by up to a quarter."""
    weak_strength: float = 0.08
    """Below this a family that is not damage is not worth a second measurement."""


# Tones that beat against each other give envelope lines too, but leave the kurtosis near 3.
IMPULSIVE_KURTOSIS = 3.5
# Impacts that swell in the load zone are sparser still. Only then are deep sidebands their own.
MODULATED_KURTOSIS = 4.5
# Both sides of two harmonics.
SWELL_SIDEBANDS = 4
# A damaged ball strikes only while its flaw faces a race, so its bursts are sparsest of all.
BURST_KURTOSIS = 7.0
# Slight damage, and bursts, need only lead by this much.
SLIGHT_LEAD = 1.4
# A family that leads by more than it must may be weaker in proportion, by up to this factor.
LEAD_CREDIT = 1.4
# Noise brings harmonics to 4 sigma now and then.
CLEAR_SIGNIFICANCE = 5.5
# Two families this many times above ``clear_strength`` are two faults, and no longer each
# other's rivals.
PAIR_STRENGTH = 1.5
# Under this share of another fault's deepest line, a family may be just that fault's remains.
PAIR_SHARE = 0.5
# What turns with the shaft repeats its waveform by more than this share of its strength, even
# while the speed wanders a little. Rolling elements arrive too unevenly for that.
LOCKED_REPEATABILITY = 0.12


@dataclass(frozen=True)
class Verdict:
    """The families sorted by what they mean, each group with the strongest first."""

    evidence: Evidence
    faults: tuple[Finding, ...]
    suspects: tuple[Finding, ...]
    unexplained: tuple[Finding, ...]
    explained: tuple[Finding, ...]
    erratic: bool
    """There are impacts, but at no steady rate."""

    @property
    def status(self) -> Status:
        if self.faults:
            return "fault"
        return "suspect" if self.suspects or self.unexplained or self.erratic else "healthy"


def decide(evidence: Evidence, limits: Thresholds) -> Verdict:
    """Sort the families into faults, suspects, unexplained and explained ones."""
    findings = (_unlocked(finding, limits) for finding in evidence.findings)
    own = [f for f in findings if f.depth >= PAIR_SHARE * f.neighbour_depth]
    damage = [finding for finding in own if is_damage(finding, limits)]
    notable = [finding for finding in own if finding in damage or _is_notable(finding, limits)]
    faults, suspects, unexplained, explained = [], [], [], []
    for finding in sorted(notable, key=lambda finding: -finding.depth):
        if any(_modulates(finding, carrier) for carrier in damage):
            continue
        if finding.other_source and not (finding in damage and _coincides(finding)):
            explained.append(replace(finding, element=None, expected_frequency=None))
        elif finding.element is None:
            unexplained.append(finding)
        elif finding in damage and not finding.other_source:
            faults.append(finding)
        else:
            suspects.append(finding)
    return Verdict(
        evidence,
        one_each(faults),
        one_each(suspects),
        tuple(sorted(unexplained, key=lambda finding: -finding.strength)),
        tuple(explained),
        erratic=not any(f.kurtosis >= BURST_KURTOSIS for f in notable)
        and _rings(evidence.band_map),
    )


def is_damage(finding: Finding, limits: Thresholds) -> bool:
    """Whether a family bursts, or is deep or clear, as only damage is, whatever its source."""
    if finding.element == "cage":
        rivals = max(finding.rival_depth, finding.shaft_depth)
        return _bursts(finding, limits.cage_burst_depth, rivals)
    if finding.element == "ball" and _bursts(
        finding, limits.ball_burst_depth, finding.clutter_depth
    ):
        return True
    # A ball is loaded for only part of its orbit, so steady impacts are not a ball's.
    if (
        finding.element == "ball"
        and finding.kurtosis < IMPULSIVE_KURTOSIS
        and not finding.sidebands
    ):
        return False
    return is_deep(finding, limits) or _is_clear(finding, limits)


def is_deep(finding: Finding, limits: Thresholds) -> bool:
    """Whether a family is so deep that nothing but impacts can have made it."""
    return (
        finding.strength >= limits.deep_strength
        and finding.kurtosis >= IMPULSIVE_KURTOSIS
        and finding.depth >= finding.rival_depth
    )


def one_each(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The first finding for each element."""
    first: dict[str | None, Finding] = {}
    for finding in findings:
        first.setdefault(finding.element, finding)
    return tuple(first.values())


def _unlocked(finding: Finding, limits: Thresholds) -> Finding:
    """Rule out the shaft for deep impacts that keep step with it only on average.

    Slip can bring a race's rate onto a shaft harmonic. Knocks have a line there too, but others
    as deep below it, which only an inner race's sidebands may come near.
    """
    least_lead = limits.clear_lead if finding.element == "outer" else 1
    if (
        finding.repeatability is None
        or finding.repeatability > LOCKED_REPEATABILITY * finding.strength
        or not is_deep(finding, limits)
        or finding.kurtosis < MODULATED_KURTOSIS
        or finding.harmonics[0].depth <= least_lead * finding.clutter_depth
    ):
        return finding
    alternatives = tuple(
        Alternative("shaft", True, f"{other.reason}, but its waveform does not repeat each turn")
        if other.source == "shaft"
        else other
        for other in finding.alternatives
    )
    return replace(finding, alternatives=alternatives)


def _is_clear(finding: Finding, limits: Thresholds) -> bool:
    margin = _lead(finding, limits) / limits.clear_lead
    return (
        margin >= 1
        and finding.strength * min(margin, LEAD_CREDIT) >= limits.clear_strength
        and finding.significance >= CLEAR_SIGNIFICANCE
    )


def _bursts(finding: Finding, least_depth: float, rivals: float) -> bool:
    return finding.kurtosis >= BURST_KURTOSIS and finding.depth >= max(
        least_depth, SLIGHT_LEAD * rivals
    )


def _is_notable(finding: Finding, limits: Thresholds) -> bool:
    """Whether a family is real impacts, though too weak or too crowded to call damage."""
    impulsive = finding.kurtosis >= IMPULSIVE_KURTOSIS
    least_lead = SLIGHT_LEAD if impulsive else (SLIGHT_LEAD + limits.clear_lead) / 2
    return finding.strength >= limits.weak_strength and _lead(finding, limits) >= least_lead


def _lead(finding: Finding, limits: Thresholds) -> float:
    """How many times deeper a family is than any line in its band that counts against it."""
    # The band's impacts must be this family's, not a gear's or a knock's.
    # An inner race's impacts swell once per turn, and so deepen the shaft's line themselves.
    swelling = finding.element == "inner" and len(finding.sidebands) >= SWELL_SIDEBANDS
    foreign = finding.shaft_depth * (PAIR_SHARE if swelling else 1)
    modulated = finding.kurtosis >= MODULATED_KURTOSIS and finding.depth >= foreign
    against = [finding.noise_depth, finding.rival_depth if modulated else finding.clutter_depth]
    if finding.strength < PAIR_STRENGTH * limits.clear_strength:
        against.append(finding.neighbour_depth)
    return finding.depth / max(against)


def _modulates(slow: Finding, carrier: Finding) -> bool:
    """Whether ``slow`` is only the rate at which the impacts of ``carrier`` swell and fade."""
    if carrier.other_source or carrier.depth < PAIR_SHARE * slow.depth:
        return False
    if slow.element == "cage" and carrier.element == "ball":
        return True
    spacing = carrier.sideband_spacing or carrier.frequency
    return carrier.frequency > 2.5 * spacing and any(
        isclose(slow.frequency, n * spacing, rel_tol=0.025) for n in (1, 2)
    )


def _coincides(finding: Finding) -> bool:
    """Whether naming another source does not clear the bearing, which fits as well."""
    if finding.expected_frequency is None or finding.other_source is None:
        return False
    # Hum is so common that only a close match casts doubt on it.
    close = isclose(finding.frequency, finding.expected_frequency, rel_tol=USUAL_SLIP)
    return {"mains": close, "gear": False, "listed frequency": False}.get(
        finding.other_source, True
    )


def _rings(bands: BandMap) -> bool:
    """Whether shocks ring a resonance. Electrical spikes fill the spectrum evenly instead."""
    whole, parts = bands.kurtosis[0], bands.kurtosis[1:]
    return bool(whole >= BURST_KURTOSIS and parts.max(initial=0) >= whole)
