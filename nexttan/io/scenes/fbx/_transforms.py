"""Where a model lies: its chain of pivots and offsets, and how it inherits its parent's scale."""

import functools
import math
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError
from nexttan._geometry._matrices import product
from nexttan._geometry._origin import translation
from nexttan.io._scene import Space, Triple
from nexttan.io.scenes.fbx._document import FbxObject, Properties

#: For each RotationOrder, the axes in the order that they are turned about.
_ORDERS = {0: (0, 1, 2), 1: (0, 2, 1), 2: (1, 2, 0), 3: (1, 0, 2), 4: (2, 0, 1), 5: (2, 1, 0)}
#: Values of InheritType. With the third, a parent's scale is applied after the child's rotation.
_SCALE_BEFORE_ROTATION, _WITHOUT_PARENT_SCALE = 0, 2
_AXES = {b"CoordAxis": 0, b"UpAxis": 1, b"FrontAxis": 2}


class _Pose(NamedTuple):
    """A model in the world. Its matrix is `unscaled` times `scale`."""

    unscaled: Doubles
    scale: Doubles
    inherited: Doubles
    """The part of `scale` that came from above."""

    @property
    def matrix(self) -> Doubles:
        matrix: Doubles = self.unscaled * [*self.scale, 1]
        return matrix


_ROOT = _Pose(np.eye(4), np.ones(3), np.ones(3))


class Hierarchy:
    """The models of a file, as they stand when no animation plays."""

    def __init__(self) -> None:
        self._poses: dict[FbxObject | None, _Pose] = {None: _ROOT}

    def mesh_matrix(self, model: FbxObject) -> Doubles:
        """With the geometric transform, which moves a model's mesh and not its children."""
        vector = model.properties.vector
        with np.errstate(over="ignore", invalid="ignore"):
            placed = _chain(
                self._pose(model).matrix,
                _moved(vector(b"GeometricTranslation")),
                _turned(vector(b"GeometricRotation")),
            )
            return placed * [*vector(b"GeometricScaling", 1), 1]

    def _pose(self, model: FbxObject) -> _Pose:
        """In a loop, since a chain of bones can be deeper than Python's stack."""
        waiting: dict[FbxObject, None] = {}
        above: FbxObject | None = model
        while above is not None and above not in self._poses:
            if above in waiting:
                raise InputError(f"{above.label} is its own ancestor")
            waiting[above] = None
            above = next(iter(above.holders(b"Model")), None)
        for below in reversed(waiting):
            self._poses[below] = _inherit(self._poses[above], below.properties)
            above = below
        return self._poses[model]


def stated_space(settings: Properties) -> tuple[Space, Doubles]:
    """The units and up axis, and the turn that leaves x to the right and y or z up.

    That is none for the axes of Maya, 3ds Max and Blender.
    """
    centimetres = settings.number(b"UnitScaleFactor")
    metres = centimetres / 100 if 0 < centimetres < math.inf else None
    axes = [settings.number(name, usual) for name, usual in _AXES.items()]
    if not settings.values(b"UpAxis") or sorted(axes) != [0, 1, 2]:
        return Space(metres), np.eye(4)
    to_y_up = np.diag([0.0, 0, 0, 1])
    for (name, row), axis in zip(_AXES.items(), axes, strict=True):
        to_y_up[row, int(axis)] = -1 if settings.number(name + b"Sign", 1) < 0 else 1
    space = Space(metres, "z" if axes[1] == 2 else "y")
    return space, product(Space(up="y").matrix_to(space), to_y_up)


def _inherit(parent: _Pose, own: Properties) -> _Pose:
    scale, mode = np.array(own.vector(b"Lcl Scaling", 1)), own.number(b"InheritType", 1)
    local = _without_scale(own, scale)
    if mode not in (_SCALE_BEFORE_ROTATION, _WITHOUT_PARENT_SCALE):
        return _Pose(product(parent.matrix, local), scale, _ROOT.inherited)
    inherited = parent.scale if mode == _SCALE_BEFORE_ROTATION else parent.inherited
    local[:3, 3] *= parent.scale
    return _Pose(product(parent.unscaled, local), scale * inherited, inherited)


def _without_scale(own: Properties, scale: Doubles) -> Doubles:
    """The local matrix is this times the scale, whose pivot is already allowed for."""
    angles = own.vector(b"Lcl Rotation")
    if own.number(b"RotationActive", 1) and not own.number(b"RotationSpaceForLimitOnly"):
        rotation = _chain(
            _turned(own.vector(b"PreRotation")),
            _turned(angles, own.number(b"RotationOrder")),
            _turned(own.vector(b"PostRotation")).T,
        )
    else:
        rotation = _turned(angles)
    pivot = np.array(own.vector(b"RotationPivot"))
    after = pivot + own.vector(b"RotationOffset") + own.vector(b"Lcl Translation")
    before = (1 - scale) * own.vector(b"ScalingPivot") + own.vector(b"ScalingOffset") - pivot
    return _chain(translation(after), rotation, translation(before))


def uv_matrix(own: Properties) -> Doubles | None:
    """A texture's placement, as the 3 x 3 matrix that takes UVs to the image, if it has one."""
    scale, pivot = (
        np.array(own.vector(b"Scaling", 1)),
        np.array(own.vector(b"TextureRotationPivot")),
    )
    with np.errstate(over="ignore", invalid="ignore"):
        matrix = _chain(
            translation(pivot + own.vector(b"Translation")),
            _turned(own.vector(b"Rotation")),
            translation((1 - scale) * own.vector(b"TextureScalingPivot") - pivot),
        ) * [*scale, 1]
    flat = matrix[np.ix_([0, 1, 3], [1, 0, 3] if own.number(b"UVSwap") else [0, 1, 3])]
    return None if np.array_equal(flat, np.eye(3)) else flat


def _turned(degrees: Triple, order: float = 0) -> Doubles:
    matrix = np.eye(4)
    for axis in next((axes for code, axes in _ORDERS.items() if code == order), _ORDERS[0]):
        if degrees[axis]:
            cosine, sine = _cosine_and_sine(degrees[axis])
            a, b = (axis + 1) % 3, (axis + 2) % 3
            row_a, row_b = matrix[a].copy(), matrix[b].copy()
            matrix[a], matrix[b] = cosine * row_a - sine * row_b, sine * row_a + cosine * row_b
    return matrix


def _cosine_and_sine(degrees: float) -> tuple[float, float]:
    """Exact for quarter turns, which is how exporters change the up axis."""
    if not math.isfinite(degrees):
        return math.nan, math.nan
    cosine, sine = math.cos(math.radians(degrees % 360)), math.sin(math.radians(degrees % 360))
    return (cosine, sine) if degrees % 90 else (round(cosine), round(sine))


def _moved(offset: Triple) -> Doubles:
    return translation(np.array(offset))


def _chain(*matrices: Doubles) -> Doubles:
    return functools.reduce(product, matrices)
