"""Fine maps over patches of the unit sphere. `nexttan.frame` and `nexttan.dir` define them."""

from nexttan._base._publishing import publish
from nexttan.patch._bakers import NormalBaker, TexelBaker
from nexttan.patch._frame import Frame
from nexttan.patch._relief import normal_map
from nexttan.patch._texels import Located, Patch, locate
from nexttan.patch._window import Samples, Window

__all__ = ["Frame", "Window", "locate", "normal_map"]

publish(__name__, Located, Patch, Samples, NormalBaker, TexelBaker)
