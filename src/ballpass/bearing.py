"""A bearing's fault orders, from its geometry, a data sheet or a catalogue."""

import csv
import math
import re
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from ballpass.errors import ArgumentError, FileError
from ballpass.validation import as_count, as_number, as_positive

Element = Literal["outer", "inner", "ball", "cage"]

CATALOGUE = Path(__file__).with_name("catalogue.csv")

_GEOMETRY = ("elements", "element_diameter", "pitch_diameter", "contact_angle_deg")
_ORDERS = ("bpfo", "bpfi", "bsf", "ftf")
# Seals, shields and clearance classes leave the raceways as they are.
_NEUTRAL_SUFFIX = re.compile(r"(2?RS[HLR1]?|2?RZ|2?Z{1,2}R?|JEM|C[2-5N])*")


@dataclass(frozen=True)
class Bearing:
    """Fault frequencies in orders (multiples of the shaft speed), for a turning inner ring.

    ``bsf`` is the spin rate itself. A damaged ball strikes both races, so it shows at 2 x BSF.

    Examples
    --------
    >>> round(Bearing.lookup("6205").bpfo, 3)
    3.585
    """

    bpfo: float
    bpfi: float
    bsf: float
    ftf: float
    designation: str = ""
    maker: str = ""
    source: str = "given orders"

    def __post_init__(self) -> None:
        for name in _ORDERS:
            object.__setattr__(self, name, as_positive(getattr(self, name), name))
        if self.ftf >= 1:
            raise ArgumentError(
                f"FTF is {self.ftf:g}, but a cage turns slower than its shaft. Give orders "
                "(Hz divided by the shaft's Hz) in the sequence BPFO, BPFI, BSF, FTF."
            )
        if self.bpfo > self.bpfi:
            raise ArgumentError(
                f"BPFO ({self.bpfo:g}) cannot exceed BPFI ({self.bpfi:g}). Swap the two."
            )

    @classmethod
    def from_orders(cls, bpfo: float, bpfi: float, bsf: float, ftf: float) -> Self:
        """Take the orders from a data sheet. ``bsf`` is not doubled."""
        return cls(bpfo, bpfi, bsf, ftf)

    @classmethod
    def from_geometry(
        cls,
        elements: int,
        element_diameter: float,
        pitch_diameter: float,
        contact_angle_deg: float = 0,
    ) -> Self:
        """Compute the orders from one row of rolling elements; both diameters in one unit.

        With ``r = d/D cos(angle)``: FTF = (1 - r)/2, BPFO = n FTF, BPFI = n - BPFO and
        BSF = D/(2d) (1 - r^2).
        """
        count = as_count(elements, "The number of elements", minimum=3)
        diameter = as_positive(element_diameter, "The element diameter")
        pitch = as_positive(pitch_diameter, "The pitch diameter")
        angle = as_number(contact_angle_deg, "The contact angle")
        if not 0 <= angle <= 90:
            raise ArgumentError(f"The contact angle must be 0 to 90 degrees, not {angle:g}.")
        # 2% of slack admits full-complement bearings with rounded dimensions.
        if diameter > 1.02 * pitch * math.sin(math.pi / count):
            raise ArgumentError(
                f"{count} elements of diameter {diameter:g} do not fit on a pitch circle of "
                f"{pitch:g}. Give the elements in one row, then the element diameter, then the "
                "pitch diameter, both in the same unit."
            )
        ratio = diameter / pitch * math.cos(math.radians(angle))
        ftf = (1 - ratio) / 2
        bsf = pitch / (2 * diameter) * (1 - ratio**2)
        source = f"geometry {count} x {diameter:g}/{pitch:g}, {angle:g} deg"
        return cls(count * ftf, count * (1 - ftf), bsf, ftf, source=source)

    @classmethod
    def lookup(cls, name: str, *, catalogue: str | PathLike[str] | None = None) -> "Bearing":
        """Find ``"6205"`` or ``"6203 FAG"``; with no maker, the first entry is taken.

        Letter case, spaces, dashes and seal or clearance suffixes do not matter. The user's CSV
        ``catalogue`` is searched before the built-in one.
        """
        entries = cls.catalogue(catalogue)
        wanted = _squeeze(str(name))
        # An exact entry, such as the user's "6205-2RS", beats one that matches without its suffix.
        for suffix in ("", _NEUTRAL_SUFFIX.pattern):
            for entry in entries:
                maker = f"({re.escape(_squeeze(entry.maker))})?"
                if re.fullmatch(maker + _squeeze(entry.designation) + suffix + maker, wanted):
                    return entry
        raise ArgumentError(
            f"No catalogue entry for bearing {name!r}. Give its geometry or its orders, or list "
            "it in your own catalogue. `ballpass bearing` shows the entries."
        )

    @classmethod
    def catalogue(cls, path: str | PathLike[str] | None = None) -> list["Bearing"]:
        """All entries: those of the user's CSV file, if given, then the built-in ones."""
        own = [] if path is None else _read_catalogue(Path(path))
        return own + _read_catalogue(CATALOGUE)

    @property
    def name(self) -> str:
        """Designation and maker, or nothing for a bearing given by numbers."""
        return f"{self.designation} {self.maker}".strip()

    @property
    def description(self) -> str:
        """Which entry this is and where its numbers come from."""
        return f"{self.name} ({self.source})" if self.name else self.source

    def impact_order(self, element: Element) -> float:
        """Impacts per shaft revolution when ``element`` is damaged."""
        orders = {"outer": self.bpfo, "inner": self.bpfi, "ball": 2 * self.bsf, "cage": self.ftf}
        return orders[element]

    def modulation_order(self, element: Element) -> float | None:
        """How often per revolution the damage passes through the load zone, if it moves."""
        return {"inner": 1.0, "ball": self.ftf}.get(element)


def _squeeze(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()


def _read_catalogue(path: Path) -> list[Bearing]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise FileError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error
    for start, line in enumerate(lines):
        for separator in ",;\t|":
            header = [_squeeze(cell) for cell in line.split(separator)]
            if "DESIGNATION" in header and len(header) > 1:
                rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True)
                return [
                    _catalogue_entry(header, row, path, start + 1 + rows.line_num)
                    for row in rows
                    if any(cell.strip() for cell in row)
                ]
    raise FileError(
        f"{path} needs a header row with 'designation', and either {', '.join(_ORDERS)} "
        f"or {', '.join(_GEOMETRY)}."
    )


def _catalogue_entry(header: list[str], row: list[str], path: Path, line: int) -> Bearing:
    cells = {column: cell.strip() for column, cell in zip(header, row, strict=False)}

    def numbers(columns: tuple[str, ...]) -> list[str]:
        return [cells.get(_squeeze(column), "").replace(",", ".") for column in columns]

    try:
        if any(cell.strip() for cell in row[len(header) :]):
            raise ValueError("it has more cells than the header. Quote cells that hold commas.")
        if not cells.get("DESIGNATION"):
            raise ValueError("the designation is empty.")
        count, diameter, pitch, angle = numbers(_GEOMETRY)
        if all(numbers(_ORDERS)):
            bearing = Bearing.from_orders(*map(float, numbers(_ORDERS)))
        elif count and diameter and pitch:
            elements = as_count(float(count), "elements")
            bearing = Bearing.from_geometry(
                elements, float(diameter), float(pitch), float(angle or 0)
            )
        else:
            raise ValueError(f"fill in {', '.join(_ORDERS)} or {', '.join(_GEOMETRY[:3])}.")
    except ValueError as error:
        raise FileError(f"{path}, line {line}: {error}") from error
    return replace(
        bearing,
        designation=cells["DESIGNATION"],
        maker=cells.get("MAKER", ""),
        source=cells.get("SOURCE") or path.name,
    )
