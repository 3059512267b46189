"""How far encodings move a direction, as numbers and as figures. See docs/encodings.md."""

from nexttan.analysis._angles import angular_error
from nexttan.analysis._measure import ErrorReport, TiltProfile, error_by_tilt, measure

__all__ = ["ErrorReport", "TiltProfile", "angular_error", "error_by_tilt", "measure"]
