"""Measuring the impact families in one stretch of signal. Nothing is decided here."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ballpass.bearing import Element
from ballpass.diagnosis.attribution import SLIP, Machine, alternatives, elements_of, match_element
from ballpass.diagnosis.families import (
    HARMONICS,
    Family,
    fit_combs,
    group_families,
    on_multiples,
    strength,
)
from ballpass.diagnosis.result import LINE_NAMES, BandMap, Finding, Line, ModulationSpectrum
from ballpass.diagnosis.speed import refine_shaft
from ballpass.dsp.bandscan import BandScan, scan_bands
from ballpass.dsp.lines import Lines, find_lines
from ballpass.validation import FloatArray

# The scan is laid out in shaft orders. With no speed it is laid out as for this one, and then
# covers impact rates from a few Hz to about 700 Hz.
LAYOUT_SHAFT_HZ = 33.0
# With no bearing, room is left for the BPFI of one with about 14 elements.
_LAYOUT_BPFI = 8.0
# A band must hold a few harmonics of the impact rate on either side of its resonance.
_NARROWEST_ORDERS = 30
# Wide enough to hold a line of every bearing family, narrow enough to isolate a gear tone.
_WHITENING_ORDERS = 4
# Of two nearly equal families, the one at a fault frequency or at 1x is the likelier carrier.
_EXPECTED_PRIOR = 1.4
_MOST_FAMILIES = 5
# Lines far below a family are slow changes in level, and no rival explanation of its impacts.
_RIVAL_REACH = 0.4


@dataclass(frozen=True, eq=False)
class Evidence:
    """Everything measured in one stretch."""

    part: slice
    machine: Machine
    """With the shaft speed refined."""
    findings: tuple[Finding, ...]
    strengths: dict[Element, float]
    spectrum: ModulationSpectrum
    """Of the most impulsive band."""
    band_map: BandMap


def measure(x: FloatArray, fs: float, machine: Machine, part: slice) -> Evidence:
    """Scan the bands, refine the speed, and group the envelope lines into families.

    ``part`` is where ``x`` lies in the recording.
    """
    shaft_hz = machine.shaft.frequency if machine.shaft else LAYOUT_SHAFT_HZ
    bpfi = max(machine.bearing.bpfi if machine.bearing else 0, _LAYOUT_BPFI)
    scan = scan_bands(
        x,
        fs,
        highest=HARMONICS * bpfi * shaft_hz,
        narrowest=max(_NARROWEST_ORDERS, 3 * bpfi) * shaft_hz,
        smoothing=_WHITENING_ORDERS * shaft_hz,
    )
    lines = find_lines(scan.envelopes)
    if machine.shaft:
        machine = replace(machine, shaft=refine_shaft(shaft_hz, scan, lines))
    locked = (
        machine.shaft.claims(lines) if machine.shaft else np.zeros_like(lines.frequencies, bool)
    )

    families, strengths = _free_families(lines, locked, machine, scan.envelopes.resolution)
    families += _shaft_families(lines, locked, machine)
    interval = (part.start / fs, part.stop / fs)
    findings = [_finding(family, machine, scan, lines, locked, interval) for family in families]
    return Evidence(
        part,
        machine,
        _with_rivals(findings, families, lines, locked, machine),
        strengths,
        _spectrum(scan, int(scan.kurtosis.argmax())),
        BandMap(scan.bands, scan.kurtosis),
    )


def _free_families(
    lines: Lines, locked: NDArray[np.bool_], machine: Machine, resolution: float
) -> tuple[list[Family], dict[Element, float]]:
    """The families that are not locked to the shaft, and the strength at each fault frequency."""
    depths = lines.amplitudes * ~locked
    combs = fit_combs(
        lines, depths, machine.misfits(lines.frequencies, resolution).min(axis=0) <= 1
    )
    misfits = machine.misfits(combs.frequencies, resolution)
    priors = 1 + (_EXPECTED_PRIOR - 1) * np.maximum(1 - misfits.min(axis=0) ** 2, 0)
    grouped = group_families(lines, depths, combs, priors, machine.spacings())
    families = list(islice(grouped, _MOST_FAMILIES))

    # Every element gets a strength, however faint, but not from the leading family's lines.
    strengths = dict.fromkeys(LINE_NAMES, 0.0) if machine.shaft and machine.bearing else {}
    values = strength(combs.pick(depths * ~families[0].own if families else depths)).max(axis=1)
    if families:
        values[np.abs(combs.frequencies - families[0].frequency).argmin()] = families[
            0
        ].strengths.max()
    for element, value in zip(elements_of(misfits), values, strict=True):
        if element is not None:
            strengths[element] = max(strengths[element], float(value))
    return families, strengths


def _shaft_families(lines: Lines, locked: NDArray[np.bool_], machine: Machine) -> list[Family]:
    """The deepest family at a whole number of impacts per revolution."""
    if machine.shaft is None or not locked.any():
        return []
    depths = lines.amplitudes * locked
    combs = fit_combs(lines, depths, np.zeros_like(locked))
    priors = np.where(combs.frequencies < 1.2 * machine.shaft.frequency, _EXPECTED_PRIOR, 1)
    return list(islice(group_families(lines, depths, combs, priors, machine.spacings()), 1))


def _finding(
    family: Family,
    machine: Machine,
    scan: BandScan,
    lines: Lines,
    locked: NDArray[np.bool_],
    interval: tuple[float, float],
) -> Finding:
    resolution = scan.envelopes.resolution
    depths = lines.amplitudes[family.band]
    members = list(family.harmonics.values())
    match = match_element(machine, family.frequency, family.spacing, resolution)
    element = match[0] if match else None
    # A cage's own harmonics can fall on the shaft's.
    of_shaft = locked & ~on_multiples(lines, family.frequency) if element == "cage" else locked
    shaft_depth = float(depths[of_shaft].max(initial=0))

    def line(number: int, sideband: int, index: int) -> Line:
        return Line(number, sideband, float(lines.frequencies[index]), float(depths[index]))

    spectrum = _spectrum(scan, family.band)
    return Finding(
        element=element,
        frequency=family.frequency,
        order=family.frequency / machine.shaft.frequency if machine.shaft else None,
        expected_frequency=machine.expected(match[0]) * match[1] if match else None,
        strength=float(family.strengths[family.band]),
        depth=float(np.linalg.norm(depths[members])),
        significance=float(strength(lines.significance[family.band, members])),
        noise_depth=float(lines.detectable[family.band, members].min()),
        rival_depth=0,
        neighbour_depth=0,
        clutter_depth=0,
        shaft_depth=shaft_depth,
        kurtosis=float(scan.kurtosis[family.band]),
        band=spectrum.band,
        interval=interval,
        harmonics=tuple(line(number, 0, index) for number, index in family.harmonics.items()),
        sidebands=tuple(line(*place, index) for place, index in family.sidebands.items()),
        sideband_spacing=family.spacing,
        alternatives=alternatives(
            machine,
            family.frequency,
            element,
            family.spacing,
            resolution,
            locked=_hugs_shaft(family, lines, locked),
            with_shaft_lines=2 * shaft_depth > depths[members].max(),
        ),
        spectrum=spectrum,
        band_strengths=family.strengths,
    )


def _hugs_shaft(family: Family, lines: Lines, locked: NDArray[np.bool_]) -> bool:
    """Whether a family's first lines are shaft harmonics, or the skirts of deeper ones."""
    depths = lines.amplitudes[family.band]
    own = [line for number, line in family.harmonics.items() if number <= 2]
    beside = np.abs(lines.frequencies / lines.frequencies[own, None] - 1) < SLIP
    return bool(own) and depths[locked & beside.any(axis=0)].sum() >= depths[own].sum()


def _with_rivals(
    findings: list[Finding],
    families: list[Family],
    lines: Lines,
    locked: NDArray[np.bool_],
    machine: Machine,
) -> tuple[Finding, ...]:
    """Add to each finding the depth of the lines it competes with in its band."""
    foreign, of_bearing, carriers = np.zeros((3, locked.size), bool)
    for finding, family in zip(findings, families, strict=True):
        if finding.other_source in ("mains", "listed frequency"):
            foreign |= on_multiples(lines, family.frequency)
        elif finding.other_source:
            locked = locked | on_multiples(lines, family.frequency)
        elif finding.element:
            of_bearing |= family.own
            carriers |= on_multiples(lines, family.frequency)
    rivalled = []
    for finding, family in zip(findings, families, strict=True):
        depths = lines.amplitudes[family.band] * ~(foreign | on_multiples(lines, family.frequency))
        depths[list(family.harmonics.values())] = 0
        depths[lines.frequencies < _RIVAL_REACH * family.frequency] = 0
        others = ~(family.own | locked)
        if finding.element in ("ball", "cage"):
            # These also meet any one spot of the inner ring, at the shaft rate less the cage rate.
            shaft_hz, cage_hz = machine.spacings()
            others &= ~on_multiples(lines, shaft_hz - cage_hz + cage_hz * _slip(finding))
        rivalled.append(
            replace(
                finding,
                rival_depth=float(depths[others & ~of_bearing].max(initial=0)),
                neighbour_depth=float(depths[others & of_bearing].max(initial=0)),
                clutter_depth=float(depths[~carriers].max(initial=0)),
            )
        )
    return tuple(rivalled)


def _slip(finding: Finding) -> float:
    return 1 - finding.frequency / (finding.expected_frequency or finding.frequency)


def _spectrum(scan: BandScan, band: int) -> ModulationSpectrum:
    spectra = scan.envelopes
    power = spectra.power[band, : spectra.limits[band]]
    low, high = scan.bands[band].tolist()
    depths = np.sqrt(power * (spectra.resolution / spectra.step))
    return ModulationSpectrum(np.arange(power.size) * spectra.step, depths, (low, high))
