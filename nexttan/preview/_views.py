"""The views of a mesh as arrays, and the colours in which each is drawn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nexttan._base._checks import Floats, Mask, choice
from nexttan.preview._sheet import PANELS, Mark, chosen_panels, draw_sheet, picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Views:
    """What each pixel sees. Arrays are (height, width) or (height, width, 3), with row 0 at the
    top, and are zero where nothing is. Vectors are in world space, except in `map`.

    Attributes
    ----------
    covered : bool
        Whether the pixel shows a surface.
    position : float32
    tangent, bitangent, normal : float32
        The unit directions in which the target takes a texel's x, y and z.
    sign : float32
        The bitangent's sign. It and the two before `normal` are zero on a mesh without UVs.
    front : bool
        Whether the triangle runs anticlockwise as seen. Back faces are drawn, not culled.
    map : float32
        The decoded map, y up, after its strength and the detail.
    shading : float32
        The unit normal that lights the pixel. On a back face it is the engine's if the material is
        double-sided, and otherwise that of the front.
    geometric : float32
        The unit normal of the triangle's front.
    angle : float32
        Degrees between `shading` and `geometric`, which is reversed on a double-sided back face.
    lit : float32
        sRGB from 0 to 1.
    caption : str
        What was drawn, and how.
    notes : tuple of str
        What was left out or had to be assumed.
    marks : tuple of (x, y, in_sight, text)
        The findings that were asked for, in pixels from the top left corner. The sheet rings them.
    """

    covered: Mask
    position: Floats
    tangent: Floats
    bitangent: Floats
    normal: Floats
    sign: Floats
    front: Mask
    map: Floats
    shading: Floats
    geometric: Floats
    angle: Floats
    lit: Floats
    caption: str = ""
    notes: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()

    def __repr__(self) -> str:
        height, width = self.covered.shape
        return f"<Views: {width} x {height}, {self.caption}>"

    def picture(self, view: str) -> Floats:
        """One panel of the sheet as (height, width, 3) sRGB from 0 to 1. It needs Matplotlib.

        Parameters
        ----------
        view : str
            The name of any array but `covered`, `position` and `geometric`.

        Raises
        ------
        InputError
            If there is no such view.
        """
        choice("view", view, PANELS)
        return picture(view, getattr(self, view), self.covered)

    def sheet(self, views: str | Sequence[str] | None = None) -> Figure:
        """A Matplotlib figure with a labelled panel for each of `views`; by default, all nine.

        Parameters
        ----------
        views : str or sequence of str, optional
            Names of arrays, but not `covered`, `position` or `geometric`.

        Raises
        ------
        InputError
            If there is no such view, or the list is empty.
        """
        pictures = {name: self.picture(name) for name in chosen_panels(views)}
        return draw_sheet(pictures, self.caption, self.notes, self.marks)
