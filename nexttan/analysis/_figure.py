"""What the figures share. They are built without pyplot, so they touch no global state."""

import math
import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from nexttan._base._errors import InputError, import_extra
from nexttan.analysis._encodings import Codec

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

T = TypeVar("T")


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure of that many inches."""
    module = import_extra("matplotlib.figure", "plots")
    figure: Figure = module.Figure(figsize=(width, height), layout="constrained")
    return figure


def panels(
    count: int, width: float, height: float, **options: Any
) -> tuple["Figure", list["Axes"]]:
    """`count` axes of about that many inches each, up to three abreast."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = new_figure(columns * width + 1, rows * height)
    return figure, [figure.add_subplot(rows, columns, at + 1, **options) for at in range(count)]


def listed(name: str, value: T | Sequence[T], kinds: tuple[type, ...]) -> list[T]:
    """One or several things to draw, as a list."""
    is_frames = isinstance(value, tuple) and hasattr(value, "tangents")
    several = isinstance(value, Sequence) and not isinstance(value, str) and not is_frames
    items: list[Any] = list(value) if several else [value]  # type: ignore[arg-type]
    if not items or not all(isinstance(item, kinds) for item in items):
        found = reprlib.repr(value)
        others = ", another object with encode and decode," if Codec in kinds else ""
        raise InputError(
            f"{name} is {found}, but must be an {kinds[0].__name__}{others} or a list of them"
        )
    return items


def style_chart(axes: "Axes") -> None:
    """A quiet grid, and no box."""
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)


def log_degrees(axes: "Axes") -> None:
    """A logarithmic y axis that reads 0.1, 1, 10."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    if high < 100 * low:
        ticker = import_extra("matplotlib.ticker", "plots")
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}°")
    axes.tick_params(axis="y", which="minor", labelleft=False)
