"""How far encodings move a direction, as numbers and as figures. See docs/encodings.md."""

from nexttan._base._publishing import publish
from nexttan._geometry._angles import angular_error
from nexttan.analysis._measure import ErrorReport, TiltProfile, error_by_tilt, measure
from nexttan.analysis._plot_errors import plot_bits, plot_map, plot_sphere, plot_tilt
from nexttan.analysis._plot_shading import plot_banding, plot_highlight

__all__ = [
    "ErrorReport",
    "angular_error",
    "error_by_tilt",
    "measure",
    "plot_banding",
    "plot_bits",
    "plot_highlight",
    "plot_map",
    "plot_sphere",
    "plot_tilt",
]

publish(__name__, TiltProfile)
