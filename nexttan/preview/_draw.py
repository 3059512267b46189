"""One ray through each pixel, and then what a fragment shader would do with the hit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nexttan._base._checks import Doubles, Floats, Mask
from nexttan._base._errors import InputError
from nexttan._base._progress import Progress, steps
from nexttan._base._rows import Array
from nexttan._base._vectors import unit
from nexttan._frames._surface import IndexedSurface, Surface
from nexttan._geometry._angles import angular_error
from nexttan._geometry._mesh import Mesh
from nexttan._maps._blend import rnm, strength
from nexttan.preview._camera import Lens, aim, outline
from nexttan.preview._lighting import lit
from nexttan.preview._stage import Drawable, NormalMap, Stage
from nexttan.preview._views import Views
from nexttan.preview._visibility import PixelHits, visible
from nexttan.texture import sample

_BATCH = 1 << 15
#: A point on a steep surface can be this far behind what the middle of its pixel sees.
_SLACK_PIXELS = 4
_X, _Y, _Z = np.eye(3, dtype=np.float32)
_VECTORS = "position", "tangent", "bitangent", "normal", "map", "shading", "geometric", "lit"


class Drawing(NamedTuple):
    """The views, without a caption, and the lens that they were seen through."""

    views: Views
    lens: Lens

    def locate(self, points: ArrayLike) -> tuple[Doubles, Mask]:
        """Where (n, 3) points of the world are, in pixels from the top left corner, and whether
        each is in sight: inside the picture, and not behind a surface."""
        lens, views = self.lens, self.views
        local = (np.reshape(points, (-1, 3)) - lens.center) / lens.radius
        places = lens.project(local)
        inside: Mask = np.all((places >= 0) & (places < lens.size), axis=1)
        x, y = np.where(inside[:, None], places, 0).astype(np.intp).T
        seen = (views.position[y, x] - lens.center) / lens.radius
        slack = _SLACK_PIXELS * 2 * lens.reach / lens.size[1]
        is_behind = views.covered[y, x] & ((seen - local) @ lens.axes[2] > slack)
        return places, inside & ~is_behind


class _Lookup(NamedTuple):
    """UVs with v up, and how far they move to the next pixel across and down."""

    uvs: Array
    across: Array
    down: Array

    def read(self, image: NormalMap, tile: tuple[float, float] = (1, 1)) -> Floats:
        uvs, across, down = (values * np.array(tile) for values in self)
        return sample(image.levels, uvs, wrap=image.wrap, derivatives=(across, down))


def draw(subjects: Sequence[Drawable], stage: Stage, progress: Progress | None) -> Drawing:
    """Subjects are shaded in the order given."""
    subjects = [subject for subject in subjects if len(subject.surface)]
    if not subjects:
        raise InputError("there are no faces to draw")
    lens = _aimed([subject.surface for subject in subjects], stage)
    subjects = [
        subject._replace(
            surface=subject.surface.placed(lens.local(subject.surface.transform.matrix))
        )
        for subject in subjects
    ]
    width, height = stage.size
    count = width * height
    views: dict[str, Array] = {name: np.zeros((count, 3), np.float32) for name in _VECTORS}
    views |= {name: np.zeros(count, np.float32) for name in ("sign", "angle")}
    views |= {name: np.zeros(count, bool) for name in ("covered", "front")}

    def report(done: int) -> None:
        if progress is not None:
            progress(done, 2 * count)

    seen = visible(lens, [subject.surface for subject in subjects], report)
    done = 2 * count - len(seen.pixels)
    for subject, fragments in _by_subject(subjects, seen):
        for name, values in _shade(subject, fragments, lens, stage).items():
            views[name][fragments.pixels] = values
        report(done := done + len(fragments.pixels))
    images: dict[str, Any] = {n: v.reshape(height, width, *v.shape[1:]) for n, v in views.items()}
    return Drawing(Views(**images), lens)


def _aimed(surfaces: Sequence[IndexedSurface], stage: Stage) -> Lens:
    """In float64, so that it does not matter how far from the origin the surfaces are."""

    @cache
    def used_points(mesh: Mesh) -> Floats:
        is_used = np.zeros(mesh.vertex_count, bool)
        is_used[mesh.indices] = True
        return mesh.positions[is_used]

    points = np.concatenate(
        [
            outline(stage.camera, used_points(s.own), s.transform.matrix, stage.size)
            for s in surfaces
        ]
    )
    if not np.abs(points).max() <= np.finfo(np.float32).max:
        raise InputError("a point is too large for float32 once transformed")
    return aim(stage.camera, points, stage.size)


def _by_subject(
    subjects: Sequence[Drawable], seen: PixelHits
) -> Iterator[tuple[Drawable, PixelHits]]:
    """Batches of one subject's fragments, with its own numbers for the triangles."""
    firsts = np.cumsum([0, *(len(subject.surface) for subject in subjects)])
    order = np.argsort(seen.triangles, kind="stable")
    shares = np.split(order, np.searchsorted(seen.triangles[order], firsts[1:-1]))
    for subject, first, share in zip(subjects, firsts[:-1].tolist(), shares, strict=True):
        for batch in steps(len(share), _BATCH, None):
            fragments = seen.some(share[batch])
            yield subject, fragments._replace(triangles=fragments.triangles - first)


def _shade(subject: Drawable, fragments: PixelHits, lens: Lens, stage: Stage) -> dict[str, Array]:
    triangles, numbers = np.unique(fragments.triangles, return_inverse=True)
    surface, fragments = subject.surface.some(triangles), fragments._replace(triangles=numbers)
    place, corners = (numbers, fragments.weights), surface.positions[numbers].astype(np.float64)
    texels = _texels(subject, lambda: _lookup(surface, fragments, corners, lens), stage)
    shading = surface.to_world(texels, *place)

    edges = corners[:, 1:] - corners[:, :1]
    geometric = unit(np.cross(edges[:, 0], edges[:, 1]))
    geometric = np.where(geometric.any(axis=1, keepdims=True), geometric, shading)
    rays = lens.rays(fragments.pixels)[1]
    back = fragments.back[:, None]
    lighting, outward = np.where(back, -shading, shading), geometric
    if subject.double_sided and back.any():
        texels_here = np.where(back, texels * subject.surface.engine.back_face, texels)
        shading = lighting = surface.to_world(texels_here, *place)
        outward = np.where(back, -geometric, geometric)
    views = {
        "covered": np.asarray(True),
        "front": ~fragments.back,
        "position": lens.center + lens.radius * surface.positions_at(*place).astype(np.float64),
        "normal": surface.to_world(_Z, *place),
        "map": texels,
        "shading": shading,
        "geometric": geometric,
        "angle": angular_error(shading, outward),
        "lit": lit(lighting @ lens.axes.T, rays @ lens.axes.T, stage.lamp, stage.roughness),
    }
    if subject.has_uvs:
        frames = surface.frames_at(*place)
        sound = frames.tangents.any(axis=1, keepdims=True)  # a lost tangent is to be seen as lost
        views["tangent"] = surface.to_world(_X, *place) * sound
        views["bitangent"] = surface.to_world(_Y, *place) * sound
        views["sign"] = np.sign(frames.signs)
    return views


def _texels(subject: Drawable, look_up: Callable[[], _Lookup], stage: Stage) -> Floats:
    """The map, then its strength, then the detail."""
    image = subject.normal_map() if subject.has_uvs else None
    if not subject.has_uvs or (image is None and stage.detail is None):
        return _Z
    lookup = look_up()
    texels = _Z if image is None else strength(lookup.read(image), subject.strength)
    if stage.detail is None:
        return texels
    detail = lookup.read(stage.detail, stage.detail_tile)
    return rnm(texels, strength(detail, stage.detail_strength))


def _lookup(surface: Surface, fragments: PixelHits, corners: Doubles, lens: Lens) -> _Lookup:
    """As on a GPU, the whole pixel is taken to lie on the triangle at its middle."""
    triangles = fragments.triangles
    if (matrix := surface.source.uv_transform) is not None:
        surface = replace(
            surface, uvs=(surface.uvs @ matrix[:2, :2].T + matrix[:2, 2]).astype(np.float32)
        )
    uvs = surface.uvs_at(triangles, fragments.weights)
    if surface.uv_origin == "top-left":
        uvs[:, 1] = 1 - uvs[:, 1]

    def change(*step: float) -> Floats:
        ends = (lens.rays(fragments.pixels, np.multiply(half, step)) for half in (-0.5, 0.5))
        before, after = (_plane_weights(corners, *rays) for rays in ends)
        return surface.uvs_at(triangles, after - before)

    return _Lookup(uvs, change(1, 0), change(0, 1))


def _plane_weights(corners: Doubles, origins: Doubles, directions: Doubles) -> Doubles:
    """Barycentric weights of where rays meet the planes of (n, 3, 3) triangles, inside or not."""
    arms = corners - origins[:, None]
    volumes = np.einsum("ijk,ik->ij", np.cross(arms[:, [1, 2, 0]], arms[:, [2, 0, 1]]), directions)
    total = volumes.sum(axis=1, keepdims=True)
    return np.asarray(volumes / np.where(total == 0, 1, total))
