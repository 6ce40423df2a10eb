"""Markdown for a page that sets claims beside measurements."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def verdicts(*claims: tuple[str, str, Sequence[bool]]) -> str:
    """Each claim is its words, what was measured, and the checks that decide the verdict."""
    return table(
        ["Claim", "Measured", "Verdict"],
        ([claim, measured, _verdict(checks)] for claim, measured, checks in claims),
    )


def _verdict(checks: Sequence[bool]) -> str:
    if all(checks):
        return "Reproduces"
    return "**In part**" if any(checks) else "**Does not reproduce**"
