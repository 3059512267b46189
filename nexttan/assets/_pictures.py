"""Figures as files."""

import io
from typing import TYPE_CHECKING

from nexttan._base._errors import FileError, import_extra
from nexttan.io._files import PathLike, suffix_of, write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")


def check_picture_path(path: PathLike) -> None:
    """Refuse what `save_figure` cannot write, before the work of drawing."""
    if suffix_of(path) not in PICTURE_SUFFIXES:
        raise FileError(f"{path}: the picture must be one of {', '.join(PICTURE_SUFFIXES)}")
    import_extra("matplotlib", "plots")


def save_figure(figure: "Figure", path: PathLike) -> None:
    """At the figure's own resolution and colour, whatever the user's Matplotlib settings."""
    data = io.BytesIO()  # given a file, Pillow does not notice when a JPEG's last write falls short
    kind = suffix_of(path)[1:]
    figure.savefig(data, format=kind, dpi="figure", facecolor="auto", transparent=False)
    write_bytes(path, data.getbuffer())
