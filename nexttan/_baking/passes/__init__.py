"""The maps that a bake can make. Rays are traced once, and each pass shades the hits."""

from collections.abc import Mapping

from nexttan._baking._settings import MapName
from nexttan._baking.passes._ao import OcclusionPass
from nexttan._baking.passes._bent import BentNormalPass
from nexttan._baking.passes._color import ColorPass
from nexttan._baking.passes._curvature import CurvaturePass
from nexttan._baking.passes._emission import EmissionPass
from nexttan._baking.passes._height import HeightPass
from nexttan._baking.passes._id import IdPass
from nexttan._baking.passes._material import MaterialPass
from nexttan._baking.passes._normal import NormalPass
from nexttan._baking.passes._object import ObjectNormalPass
from nexttan._baking.passes._pass import BakePass
from nexttan._baking.passes._position import PositionPass
from nexttan._baking.passes._thickness import ThicknessPass

PASSES: Mapping[MapName, type[BakePass]] = {
    "normal": NormalPass,
    "ao": OcclusionPass,
    "bent": BentNormalPass,
    "thickness": ThicknessPass,
    "curvature": CurvaturePass,
    "position": PositionPass,
    "object": ObjectNormalPass,
    "height": HeightPass,
    "id": IdPass,
    "color": ColorPass,
    "material": MaterialPass,
    "emission": EmissionPass,
}
