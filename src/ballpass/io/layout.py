"""How a text table is laid out, judged from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from ballpass.io.contents import MAX_CHANNELS, Unreadable
from ballpass.io.units import is_unit, split_unit

SEPARATORS = ("\t", ";", ",", "|", " ")
"""In order of preference, where two split the numbers equally well. " " is any white space."""

PROBE_ROWS = 24

_NUMBER = re.compile(r"[-+\u2212]?(?:(?:\d+[.,]\d+|\d+\.?|\.\d+)(?:e[-+]?\d+)?|nan|inf\w*)", re.I)
_STAMP = re.compile(r"(?:\d[-/.\w]{5,10}[ T_]+)?\d\d?:\d\d?(?:[:.,]\d+){0,2} ?[-+:\w]{0,6}")
# Meant as a number, though it is none: "#N/A", "1,234.5", "(0.5)", "0.5 g", "ca. 0.5".
_SPOILT = re.compile(
    r"#[\w/]+[!?]?|n/?a|null|none|[-+(]?\d[\d.,\s']*(?:[-)]| ?[^\W\d][\w/^]{0,5})?|\D{1,8}\d+\.\d+",
    re.I,
)
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{1,4}")


class Kind(Enum):
    EMPTY = auto()
    NUMBER = auto()
    SPOILT = auto()
    STAMP = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Layout:
    """``kinds``, ``names`` and ``units`` have one entry per column; ``start`` counts lines."""

    separator: str
    decimal_comma: bool
    quoted: bool
    start: int
    kinds: list[Kind]
    names: list[str]
    units: list[str | None]
    header: list[str]
    """Every line, or part of one, that may state something about the recording."""
    first_row: list[str]


def split(line: str, separator: str) -> list[str]:
    """The cells of one line, without quotes or padding."""
    if separator == " ":
        line = " ".join(line.split())
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def kind_of(cell: str) -> Kind:
    """What one cell holds."""
    if not cell:
        return Kind.EMPTY
    if len(cell) > 400:
        return Kind.TEXT
    if _NUMBER.fullmatch(cell):
        return Kind.NUMBER
    if _STAMP.fullmatch(cell):
        return Kind.STAMP
    return Kind.SPOILT if _SPOILT.fullmatch(cell) and not _DATE.fullmatch(cell) else Kind.TEXT


def find_layout(lines: list[str], separator: str | None = None) -> Layout:
    """Find the separator, decimal mark, first data row and headings of a table's first lines."""
    probe = _last_rows(lines)
    separator = separator or _separator(lines, probe)
    rows = [split(line, separator) for line in probe]
    if max(map(len, rows), default=0) > MAX_CHANNELS:
        raise Unreadable(f"it has more than {MAX_CHANNELS} columns, which is the limit.")
    late = _column_kinds(rows)
    core: dict[int, Kind] = {
        index: kind for index, kind in enumerate(late) if kind in (Kind.NUMBER, Kind.STAMP)
    }
    start = _first_data_line(lines, separator, core) if Kind.NUMBER in late else None
    if start is None:
        raise Unreadable(
            "it has no rows of numbers. Is it a recording, and did the export finish? Numbers must "
            "be plain, such as -1234.5, with no unit or thousands separator."
        )
    early_lines = [line for line in lines[start : start + PROBE_ROWS] if line.strip()]
    early = [split(line, separator) for line in early_lines]
    width = max(map(len, early + rows))
    above = [line for line in lines[:start] if line.strip(" \t,;")]
    names, units = _headings(above, separator, list(core), width)

    kinds, header = [], above + _paired(above, separator)
    for index, kind in enumerate(_column_kinds([*early, [""] * width])):
        if index < min(core) and not names[index]:
            kind = Kind.TEXT  # Some oscilloscopes put their settings beside the data.
        kinds.append(core.get(index, kind))
    if min(core) > 1:
        header += [separator.join(row[: min(core)]) for row in early]
    numbers = " ".join(
        row[i] for row in early + rows for i in core if i < len(row) and kinds[i] is Kind.NUMBER
    )
    if separator == "," and "." not in numbers and re.search(r"(?m)(?:^|,)-0,\d", "\n".join(probe)):
        raise Unreadable(
            "commas serve as both separator and decimal mark. Export it with semicolons or tabs."
        )
    decimal_comma = numbers.count(",") > numbers.count(".")
    quoted = any('"' in line for line in early_lines + probe)
    return Layout(separator, decimal_comma, quoted, start, kinds, names, units, header, early[0])


def _last_rows(lines: list[str]) -> list[str]:
    """The last lines with a digit, which are data however long the header is."""
    rows = []
    for line in reversed(lines):
        if re.search(r"\d", line):
            rows.append(line)
            if len(rows) == PROBE_ROWS:
                break
    return rows[::-1]


def _separator(lines: list[str], probe: list[str]) -> str:
    """The separator that leaves the most digits in cells that are numbers or timestamps."""

    def digits(separator: str) -> int:
        cells = (cell for line in probe for cell in split(line, separator))
        values = (cell for cell in cells if kind_of(cell) in (Kind.NUMBER, Kind.STAMP))
        return len(re.findall(r"\d", "".join(values)))

    present = [s for s in SEPARATORS if 2 * sum(s in line.strip() for line in probe) >= len(probe)]
    if len(present) > 1:
        present = [max(present, key=digits)]
    if present == [","] and _is_one_column(lines, probe):
        return "\t"
    trailing = (s for s in SEPARATORS[:-1] if probe and s in probe[-1])
    return present[0] if present else next(trailing, "\t")


def _is_one_column(lines: list[str], probe: list[str]) -> bool:
    """Whether rows such as "1,25" are one number with a decimal comma, or two whole numbers."""
    pair = re.compile(r"\s*([-+]?\d+)(?:,(\d+)([eE][-+]?\d+)?)?\s*")
    rows = [line for line in probe if line.lstrip(" +-")[:1].isdigit()]
    if not rows or not all(map(pair.fullmatch, rows)):
        return False
    matches = [match for line in lines if (match := pair.fullmatch(line))]
    if any(m[1] == "-0" or m[3] or not m[2] or re.match(r"0\d", m[2]) for m in matches):
        return True
    above = [line for line in lines[: lines.index(matches[0].string)] if line.strip()]
    if above:
        return len(split(above[-1], ",")) != 2
    firsts = [int(match[1]) for match in matches]
    if firsts == sorted(set(firsts)):
        return False
    if len(matches) > 50 and len(set(firsts)) < 4 < len({match[2] for match in matches}):
        return True
    raise Unreadable(
        f"{rows[0].strip()!r} may be one number with a decimal comma or two whole numbers. "
        "Add a first line that names each column."
    )


def _column_kinds(rows: list[list[str]]) -> list[Kind]:
    """What each column mostly holds. A short table's rows include its header."""
    cells = [[kind_of(cell) for cell in row] for row in rows]
    values = (Kind.NUMBER, Kind.STAMP, Kind.SPOILT)
    counts = [sum(kind in values for kind in row) for row in cells]
    usual = sorted(counts)[len(counts) * 2 // 3] if counts else 0
    kinds = []
    for index in range(max(map(len, rows), default=0)):
        seen = Counter(
            row[index] if index < len(row) else Kind.EMPTY
            for row, count in zip(cells, counts, strict=True)
            if 2 * count >= usual and count
        )
        seen[Kind.NUMBER] += seen.pop(Kind.SPOILT, 0)
        best = max((Kind.NUMBER, Kind.STAMP, Kind.TEXT, Kind.EMPTY), key=lambda kind: seen[kind])
        kinds.append(Kind.TEXT if best is Kind.EMPTY and seen[Kind.TEXT] else best)
    return kinds if any(counts) else []


def _first_data_line(lines: list[str], separator: str, core: dict[int, Kind]) -> int | None:
    """The first line with values where the data has them, unless headings follow it closely."""
    start = None
    for number, line in enumerate(lines):
        if start is not None and number > start + 8:
            break
        row = split(line, separator)
        if len(row) <= max(core) and (start is not None or len(row) <= min(core) + 1):
            continue
        cells = [row[index] if index < len(row) else "" for index in core]
        kinds = [kind_of(cell) for cell in cells]
        fits = [kind is wanted for kind, wanted in zip(kinds, core.values(), strict=True)]
        if start is None:
            misfit = any(
                not fit and kind in (Kind.TEXT, Kind.STAMP)
                for fit, kind in zip(fits, kinds, strict=True)
            )
            spoilt = all(kind is Kind.SPOILT for kind in kinds) and "." in "".join(cells)
            if (any(fits) or spoilt) and not misfit and not _numbers_columns(row):
                start = number
        elif len(set(cells)) == len(cells) > 1 and set(kinds) == {Kind.TEXT}:
            later = any(re.match(r"\W*\d", rest) for rest in lines[number + 1 : number + 4])
            if (
                later
                and line not in lines[:start]
                and not any(re.search(r"\d\.\d", s) for s in lines[start:number])
            ):
                start = None
    return start


def _numbers_columns(row: list[str]) -> bool:
    """Whether the row is "0,1,2" or ",0": the headings that pandas gives unnamed columns."""
    cells = row if row[0] else row[1:]
    return (len(cells) > 2 or not row[0]) and cells == [str(n) for n in range(len(cells))]


def _headings(
    above: list[str], separator: str, core: list[int], width: int
) -> tuple[list[str], list[str | None]]:
    """Column names and units, from the nearest rows above the data that hold them."""
    names: list[str] = []
    units: list[str] = []
    for line in reversed(above[-6:]):
        row = _heading_cells(line, separator, core[-1] + 1)
        row += [""] * (width - len(row))
        cells = [row[index] for index in core]
        filled = [cell for cell in cells if cell.strip("-")]
        if (
            not units
            and filled
            and 2 * sum(map(is_unit, filled)) >= len(filled)
            and (all(split_unit(cell)[0] == cell for cell in filled))
        ):
            units = row
        elif _are_names(cells, under_units=bool(units)):
            names = row
            break
    if not names:
        names, units = units or [""] * width, []
    headings = [split_unit(name) for name in names[:width]]
    stated = [re.sub(r"^[(\[](.*)[)\]]$", r"\1", unit) for unit in units] or [""] * width
    no_unit = re.compile(r"-*|sequence|units?:?|none|n/a", re.I)
    return [name for name, _ in headings], [
        own if no_unit.fullmatch(unit) else unit
        for (_, own), unit in zip(headings, stated, strict=False)
    ]


def _heading_cells(line: str, separator: str, needed: int) -> list[str]:
    """Split a heading row, which may be a comment and need not use the data's separator."""
    line = re.sub(r"^ *(?:[#%]+|//)(?![,;\t]) *|^;(?=.*,)", "", line)
    if separator == " ":
        glued = re.findall(r"\"[^\"]*\"|\S+(?: [(\[][^)\]]*[)\]])?", line)
        spaced = re.split(r"\s{2,}|\t", line.strip())
        ways = [spaced, [cell.strip('"') for cell in glued], split(line, ",")]
        return next((cells for cells in ways if len(cells) == needed), [])
    return split(line, separator)


def _are_names(cells: list[str], under_units: bool) -> bool:
    if len(cells) == 1:
        return kind_of(cells[0]) is Kind.TEXT and not re.search(r"[:=`]|^[-*_]+$", cells[0])
    if not all(cells[1:]):
        return False
    # Channels may be numbered, but "Sample rate,1000" is a setting.
    numbered = under_units or re.match(r"x.axis|time|t\b", cells[0], re.I)
    return all(
        kind_of(cell) in (Kind.TEXT, Kind.EMPTY, Kind.SPOILT)
        or (numbered and cell.isdigit() and len(cell) < 3)
        for cell in cells
    )


def _paired(above: list[str], separator: str) -> list[str]:
    """Settings whose names are in one row and whose values are in the next, as "name=value"."""
    rows = [split(line, separator) for line in above[-100:]]
    return [
        f"{key}={value}"
        for upper, lower in pairwise(rows)
        if len(upper) > 1 and Kind.NUMBER not in map(kind_of, upper)
        for key, value in zip(upper, lower, strict=False)
        if kind_of(value) is Kind.NUMBER
    ]
