"""Hypothesis strategies and assertions for code that makes tangents or normal maps.

See docs/testing.md. Hypothesis is imported only when a strategy is asked for, so the assertions
also run where it is not installed, as inside a DCC application.
"""

from nexttan._base._publishing import publish
from nexttan.testing._assertions import (
    assert_mikktspace,
    assert_no_seams,
    assert_valid_frames,
    assert_within_angle,
)
from nexttan.testing._meshes import meshes
from nexttan.testing._round_trip import assert_same_surface
from nexttan.testing._strategies import Frames, frames, transforms, unit_vectors

__all__ = [
    "Frames",
    "assert_mikktspace",
    "assert_no_seams",
    "assert_same_surface",
    "assert_valid_frames",
    "assert_within_angle",
    "frames",
    "meshes",
    "transforms",
    "unit_vectors",
]

publish(__name__)
