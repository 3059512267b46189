"""Fine maps over patches of the unit sphere. `nexttan.frame` and `nexttan.dir` define them."""

from nexttan.patch._frame import Frame
from nexttan.patch._relief import normal_map
from nexttan.patch._texels import locate
from nexttan.patch._window import Window

__all__ = ["Frame", "Window", "locate", "normal_map"]
