"""``ballpass demo``."""

from typing import Annotated

from typer import Option

from ballpass.cli import options
from ballpass.cli.console import say
from ballpass.cli.verdict_text import show_diagnosis

_TRUE_RPM = 1772
_NAMEPLATE_RPM = 1800


def demo(
    fault: Annotated[
        str, Option(help="outer, inner, ball, cage, none, or two such as outer+inner.")
    ] = "inner",
    report: options.Report = None,
) -> None:
    """Simulate a damaged bearing and diagnose it."""
    import ballpass as bp

    test = bp.simulate(fault, rpm=_TRUE_RPM, duration=4, snr_db=-8, gear_teeth=23)
    say(
        f"Simulated a 6205 bearing (fault: {fault}) at {_TRUE_RPM} rpm, under noise and gear tones."
        f"\nThe diagnosis is told only the nameplate speed, {_NAMEPLATE_RPM} rpm.\n"
    )
    channel = bp.Channel("housing", test.signal, test.fs)
    result = bp.diagnose(test.signal, test.fs, rpm=_NAMEPLATE_RPM, bearing=test.bearing)
    show_diagnosis(result, channel, "simulation")
    if report is not None:
        bp.write_diagnosis_report([(channel, result)], report, title="Simulated 6205 bearing")
        say(f"Wrote {report}")
