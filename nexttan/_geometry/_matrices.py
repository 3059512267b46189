"""Brings the ways to write an affine matrix to one: 4 x 4 float64, for column vectors."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Doubles, Mask, choice, element, finite, reals
from nexttan._base._errors import InputError

Convention = Literal["column", "row"]

#: How far a last row may be from (0, 0, 0, 1): what inverting in float32 leaves there.
_LAST_ROW_TOLERANCE = 1e-6
#: Ratios of a matrix's greatest scale to its least.
_EVEN, _FLATTENED = 1.02, 1e4


def affine_matrices(name: str, value: ArrayLike, convention: Convention) -> Doubles:
    """A new (..., 4, 4) array whose last rows are exactly (0, 0, 0, 1)."""
    choice("convention", convention, get_args(Convention))
    given = finite(name, reals(name, value, np.float64))
    columns = given.swapaxes(-1, -2) if convention == "row" and given.ndim >= 2 else given
    size = columns.shape[-2:]
    if size == (4, 3):
        raise InputError(f"{name} has shape {given.shape}, {_other_convention(convention)}")
    if size not in ((4, 4), (3, 4), (3, 3)):
        short = "(4, 3)" if convention == "row" else "(3, 4)"
        hint = '; for glTF\'s 16 numbers, use .reshape(4, 4) and convention="row"'
        raise InputError(
            f"{name} has shape {given.shape}, but must end in (4, 4), {short} or (3, 3)"
            + hint * (given.shape[-1:] == (16,))
        )
    if size == (4, 4):
        _require_affine(name, columns, convention)
    matrices = np.zeros((*columns.shape[:-2], 4, 4))
    matrices[..., :3, : size[1]] = columns[..., :3, :]
    matrices[..., 3, 3] = 1
    return matrices


def product(left: Doubles, right: Doubles) -> Doubles:
    """``left @ right``, summed in a fixed order, which BLAS does not promise."""
    with np.errstate(over="ignore", invalid="ignore"):
        terms = [left[..., :, k, None] * right[..., None, k, :] for k in range(4)]
        return ((terms[0] + terms[1]) + terms[2]) + terms[3]


def scales_unevenly(matrix: Doubles) -> bool:
    """Whether it changes angles, and yet is sound."""
    if not np.isfinite(matrix).all():
        return False
    most, _, least = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return bool(_EVEN * least < most < _FLATTENED * least)


def _require_affine(name: str, matrices: Doubles, convention: Convention) -> None:
    affine = _is_last_row(matrices[..., 3, :])
    if affine.all():
        return
    first = int(np.argmin(affine))
    matrix = matrices.reshape(-1, 4, 4)[first]
    found = f"{element(name, first, affine.shape)} has {tuple(matrix[3].tolist())} as its last " + (
        "column" if convention == "row" else "row"
    )
    if _is_last_row(matrix[:, 3]):
        raise InputError(f"{found}, {_other_convention(convention)}")
    raise InputError(f"{found}, but must have (0, 0, 0, 1); a projection is not affine")


def _is_last_row(rows: Doubles) -> Mask:
    return np.asarray((np.abs(rows - (0, 0, 0, 1)) <= _LAST_ROW_TOLERANCE).all(axis=-1))


def _other_convention(convention: Convention) -> str:
    if convention == "row":
        return 'so it is for column vectors; leave out convention="row"'
    return 'so it is for row vectors, as in USD, Maya and Houdini; pass convention="row"'
