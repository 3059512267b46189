"""The colours of each view, and the sheet that lays the views out with their labels."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nexttan._base._checks import Floats, Mask, choice
from nexttan._base._errors import InputError, import_extra
from nexttan._base._rows import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: Each view that the sheet can show, with its title.
PANELS = {
    "tangent": "tangent T",
    "bitangent": "bitangent B",
    "normal": "vertex normal N",
    "sign": "bitangent sign",
    "front": "front and back faces",
    "map": "decoded map",
    "shading": "world shading normal",
    "angle": "angle to the geometric normal",
    "lit": "lit, low roughness",
}

#: x and y in pixels from the top left corner, whether that place is in sight, and what is there.
Mark = tuple[float, float, bool, str]

_PAPER, _INK, _FAINT = (0.09, 0.09, 0.1), "0.95", "0.68"
_BLUE, _ORANGE, _GREY, _CYAN = (0.25, 0.5, 0.85), (1, 0.55, 0.15), (0.5, 0.5, 0.5), (0, 1, 1)
_KEYS = {
    "sign": {"+1": _BLUE, "\N{MINUS SIGN}1, mirrored": _ORANGE, "no UVs": _GREY},
    "front": {"front": _BLUE, "back": _ORANGE},
}
_ANGLE_TICKS = (0, 1, 5, 15, 30, 60, 90)
_NOTES_SHOWN, _MARKS_SHOWN = 5, 12
_NEAR = 0.08  # of a panel's width

# In inches, at the resolution that gives each pixel of a view one of the sheet.
_PANEL, _GAP, _TITLE, _KEY, _LINE = 4.0, 0.2, 0.3, 0.5, 0.22
_LETTERS_AN_INCH = 11


def chosen_panels(views: str | Sequence[str] | None) -> list[str]:
    """The names in a ``views=`` argument."""
    given = PANELS if views is None else views
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not names:
        raise InputError(f"views is empty, but must name some of {', '.join(map(repr, PANELS))}")
    for name in names:
        choice("views", name, PANELS)
    return names


def picture(name: str, values: Array, covered: Mask) -> Floats:
    """A view's values as colours, on the sheet's background."""
    if name == "sign":
        colors = np.array([_ORANGE, _GREY, _BLUE])[np.sign(values).astype(int) + 1]
    elif name == "front":
        colors = np.where(values[..., None], _BLUE, _ORANGE)
    elif name == "angle":
        colors = np.where(values[..., None] > 90, _CYAN, _heat(_angle_scale(values)))
    else:
        colors = values if name == "lit" else values / 2 + 0.5
    return np.where(covered[..., None], colors, _PAPER).clip(0, 1).astype(np.float32)


def draw_sheet(
    pictures: Mapping[str, Floats], caption: str, notes: Sequence[str], marks: Sequence[Mark]
) -> "Figure":
    """The pictures up to three abreast, under the caption, the notes and the marks' texts."""
    height, width, _ = next(iter(pictures.values())).shape
    columns = 2 if len(pictures) == 4 else min(len(pictures), 3)
    tall = _PANEL * min(max(height / width, 0.1), 2)
    across, down = _PANEL + _GAP, _TITLE + tall + _KEY
    sheet_width = _GAP + columns * across
    lines = _header(caption, notes, marks, int((sheet_width - 2 * _GAP) * _LETTERS_AN_INCH))
    header = _GAP + _LINE * len(lines) + _GAP / 2
    inches = np.array([sheet_width, header + math.ceil(len(pictures) / columns) * down])
    figure: Figure = import_extra("matplotlib.figure", "plots").Figure(
        inches, dpi=max(width, height / 2, 256) / _PANEL, facecolor=_PAPER, layout="none"
    )

    def area(left: float, top: float, wide: float, high: float) -> "Axes":
        box = np.divide([[left, inches[1] - top - high], [wide, high]], inches)
        axes = figure.add_axes(tuple(box.ravel()))
        axes.set_axis_off()
        return axes

    for row, (line, color) in enumerate(lines):
        _write(area(_GAP, _GAP + row * _LINE, _PANEL, _LINE), 0, line, color=color)
    for at, (name, colors) in enumerate(pictures.items()):
        left, top = _GAP + at % columns * across, header + at // columns * down
        _write(area(left, top, _PANEL, _TITLE), 0, PANELS[name], color=_INK, size=12, weight="bold")
        panel = area(left, top + _TITLE, _PANEL, tall)
        panel.imshow(_bytes(colors), interpolation="nearest", extent=(0, width, height, 0))
        _draw_marks(panel, marks[:_MARKS_SHOWN], width)
        _draw_key(area(left, top + _TITLE + tall + 0.04, _PANEL, 0.3), name)
    return figure


def _header(
    caption: str, notes: Sequence[str], marks: Sequence[Mark], letters: int
) -> list[tuple[str, Any]]:
    shown = list(notes[:_NOTES_SHOWN])
    if len(notes) > _NOTES_SHOWN:
        shown.append(f"and {len(notes) - _NOTES_SHOWN:,} more notes")
    paragraphs: list[tuple[str, Any]] = [(caption, _INK), *((note, _ORANGE) for note in shown)]
    for number, (_, _, in_sight, text) in enumerate(marks[:_MARKS_SHOWN], 1):
        paragraphs.append((f"{number}. {text}" + " (hidden from here)" * (not in_sight), _INK))
    if len(marks) > _MARKS_SHOWN:
        paragraphs.append((f"and {len(marks) - _MARKS_SHOWN:,} more findings", _INK))
    return [
        (line, color)
        for text, color in paragraphs
        for line in textwrap.wrap(_drawable(text), letters, max_lines=6)
    ]


def _drawable(text: str) -> str:
    """Names come from files, so what the font lacks is shown as an escape, not as a box."""
    fonts = import_extra("matplotlib.font_manager", "plots")
    known = fonts.get_font(fonts.findfont("DejaVu Sans")).get_charmap()
    return "".join(c if c.isprintable() and ord(c) in known else ascii(c)[1:-1] for c in text)


def _draw_marks(axes: "Axes", marks: Sequence[Mark], width: int) -> None:
    """A ring leaves the place itself in view. Marks that are near each other share a label."""
    numbers: dict[tuple[float, float], list[str]] = {}
    for number, (x, y, in_sight, _) in enumerate(marks, 1):
        for color, weight, style in ((_PAPER, 3, "-"), (_INK, 1.4, "-" if in_sight else ":")):
            ring: dict[str, Any] = {"edgecolors": [color], "linewidths": weight}
            axes.scatter(x, y, 260, facecolors="none", linestyles=style, clip_on=False, **ring)
        near = (place for place in numbers if math.dist(place, (x, y)) < _NEAR * width)
        numbers.setdefault(next(near, (x, y)), []).append(str(number))
    box = {"boxstyle": "round,pad=0.15", "facecolor": _PAPER, "linewidth": 0}
    label: dict[str, Any] = {"color": _INK, "size": 10, "family": "DejaVu Sans", "bbox": box}
    for place, labels in numbers.items():
        axes.annotate(", ".join(labels), place, (9, 9), textcoords="offset points", **label)


def _draw_key(axes: "Axes", name: str) -> None:
    if name in _KEYS:
        left = 0.0
        for label, color in _KEYS[name].items():
            _write(axes, left, "\N{BLACK SQUARE}", color=color)
            _write(axes, left + 0.05, label)
            left += 0.12 + 0.019 * len(label)
    elif name == "angle":
        ramp = _heat(np.linspace(0, 1, 256))[None]
        axes.imshow(ramp, extent=(0, 0.76, 0.65, 1), aspect="auto")
        axes.imshow(np.array([[_CYAN]], float), extent=(0.84, 1, 0.65, 1), aspect="auto")
        axes.set(xlim=(0, 1), ylim=(0, 1))
        for degrees in _ANGLE_TICKS:
            _write(axes, 0.76 * float(_angle_scale(degrees)), f"{degrees}°", 0.2, ha="center")
        _write(axes, 0.92, "behind", 0.2, ha="center")
    elif name != "lit":
        space = "tangent" if name == "map" else "world"
        _write(axes, 0, f"{space} x, y, z as red, green, blue")


def _write(axes: "Axes", x: float, text: str, y: float = 0.5, **style: Any) -> None:
    plain = {"family": "DejaVu Sans", "parse_math": False, "usetex": False, "va": "center"}
    axes.text(x, y, text, {"color": _FAINT, "size": 10} | plain | style, transform=axes.transAxes)


def _angle_scale(degrees: Array | float) -> Array:
    """A square root, so that the few degrees of a seam show beside the many of a bevel."""
    return np.asarray(np.sqrt(np.divide(degrees, 90)))


def _heat(fractions: Array) -> Array:
    """Its darkest end is left out, which would not show against the background."""
    ramp = import_extra("matplotlib", "plots").colormaps["inferno"]
    return np.asarray(ramp(0.15 + 0.85 * fractions)[..., :3])


def _bytes(colors: Floats) -> Array:
    return np.rint(255 * colors).astype(np.uint8)
