"""The decision: from measured families to a status."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import isclose

from ballpass.diagnosis.evidence import Evidence
from ballpass.diagnosis.result import Finding, Status


@dataclass(frozen=True)
class Thresholds:
    """Strengths and depths are depths of modulation, so none depends on scale or record length."""

    clear_strength: float = 0.10
    """Sound bearings modulate their own running noise by several percent, and hardly more."""
    clear_lead: float = 2.2
    """They do so at all their fault frequencies alike, whereas damage lifts one family."""
    deep_strength: float = 0.20
    """Impacts this deep are damage even among other lines."""
    burst_depth: float = 0.27
    """Balls of unequal size load a sound bearing at the cage rate, by up to a quarter."""
    weak_strength: float = 0.08
    """Below this a family is not worth a second measurement."""


# Tones that beat against each other give envelope lines too, but leave the kurtosis near 3.
IMPULSIVE_KURTOSIS = 3.5
# Impacts that swell in the load zone are sparser still. Only then are deep sidebands their own.
MODULATED_KURTOSIS = 4.5
# A damaged ball strikes only while its flaw faces a race, so its bursts are sparsest of all.
BURST_KURTOSIS = 8.0
BURST_LEAD = 1.4
# A second fault may be this much shallower than the deepest line of the first.
SECOND_FAULT_SHARE = 0.5
# Within this of a fault frequency, the bearing cannot be cleared by naming the shaft or the mains.
COINCIDENCE = 0.012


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
    faults, suspects, unexplained, explained = [], [], [], []
    notable = [f for f in evidence.findings if is_damage(f, limits) or _is_notable(f, limits)]
    for finding in sorted(notable, key=lambda finding: -finding.depth):
        if any(_modulates(finding, other) and is_damage(other, limits) for other in notable):
            continue
        if finding.other_source:
            if _coincides(finding) and is_damage(finding, limits):
                suspects.append(finding)
            else:
                explained.append(replace(finding, element=None, expected_frequency=None))
        elif finding.element is None:
            unexplained.append(finding)
        else:
            (faults if is_damage(finding, limits) else suspects).append(finding)
    erratic = not notable and bool(evidence.band_map.kurtosis[0] >= BURST_KURTOSIS)
    unexplained.sort(key=lambda finding: -finding.strength)
    return Verdict(
        evidence,
        one_each(faults),
        one_each(suspects),
        tuple(unexplained),
        tuple(explained),
        erratic,
    )


def is_damage(finding: Finding, limits: Thresholds) -> bool:
    """Whether a family is clear, deep or bursting enough to be damage, whatever its source."""
    bursts = (
        finding.element in ("ball", "cage")
        and finding.depth >= limits.burst_depth
        and finding.kurtosis >= BURST_KURTOSIS
        and finding.depth >= BURST_LEAD * max(finding.rival_depth, finding.shaft_depth)
    )
    if finding.element == "cage":
        return bursts
    clear = finding.strength >= limits.clear_strength and _lead(finding) >= limits.clear_lead
    return bursts or clear or is_deep(finding, limits)


def is_deep(finding: Finding, limits: Thresholds) -> bool:
    """Whether a family is so deep that nothing but impacts can have made it."""
    return (
        finding.strength >= limits.deep_strength
        and finding.kurtosis >= IMPULSIVE_KURTOSIS
        and finding.depth >= finding.rival_depth
        and finding.depth >= SECOND_FAULT_SHARE * finding.neighbour_depth
    )


def one_each(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The first finding for each element."""
    first: dict[str | None, Finding] = {}
    for finding in findings:
        first.setdefault(finding.element, finding)
    return tuple(first.values())


def _lead(finding: Finding) -> float:
    """How many times deeper a family is than any other line in its band."""
    others = [finding.rival_depth, finding.neighbour_depth, 1e-9]
    if finding.kurtosis < MODULATED_KURTOSIS:
        others += [line.depth for line in finding.sidebands]
    return finding.depth / max(others)


def _is_notable(finding: Finding, limits: Thresholds) -> bool:
    """Whether a family is real impacts, though too weak or too crowded to call damage."""
    least_lead = 1.5 if finding.kurtosis >= IMPULSIVE_KURTOSIS else limits.clear_lead
    return finding.strength >= limits.weak_strength and _lead(finding) >= least_lead


def _modulates(slow: Finding, carrier: Finding) -> bool:
    """Whether ``slow`` is only the rate at which the impacts of ``carrier`` swell and fade."""
    if slow.element == "cage" and carrier.element == "ball":
        return True
    spacing = carrier.sideband_spacing
    return (
        spacing is not None
        and not carrier.other_source
        and carrier.frequency > 3 * spacing
        and any(isclose(slow.frequency, n * spacing, rel_tol=0.025) for n in (1, 2))
    )


def _coincides(finding: Finding) -> bool:
    return (
        finding.other_source in ("shaft", "mains")
        and finding.expected_frequency is not None
        and isclose(finding.frequency, finding.expected_frequency, rel_tol=COINCIDENCE)
    )
