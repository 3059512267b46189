"""The rules of docs/mikktspace.md for triangles and quads, one at a time, with no thought of speed.

It shares nothing with the core, and is itself held to the reference vectors.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

F = np.float32
ZERO = np.zeros(3, F)


def dot(a, b):
    return (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]


def length(a):
    return np.sqrt(dot(a, a))


def live(x):
    return bool(np.any(abs(x) > np.finfo(F).tiny))


def unit(a):
    return (F(1) / length(a)) * a if live(a) else a


def flat(a, normal):
    return unit(a - dot(normal, a) * normal)


class Frame(NamedTuple):
    tangent: np.ndarray
    bitangent: np.ndarray
    magnitudes: np.ndarray
    sign: int


@dataclass(eq=False)
class Triangle:
    face: int
    corners: list  # of the mesh
    collapsed: bool
    area: F = 0
    sign: int = -1
    directions: tuple = (ZERO, ZERO)
    magnitudes: tuple = (F(0), F(0))
    neighbours: dict = field(default_factory=dict)  # by the corner that starts the edge
    in_fan: set = field(default_factory=set)

    @property
    def sound(self):
        return all(map(live, self.magnitudes))


class Model:
    def __init__(self, mesh, degrees):
        self.p, self.n, self.uv = map(mesh.per_corner, ("positions", "normals", "uvs"))
        self.vertex = [tuple(row) for row in np.hstack([self.p, self.n, self.uv]).tolist()]
        self.limit = F(math.cos(F(degrees) * F(math.pi) / F(180)))
        sizes = [3] * mesh.face_count if mesh.face_sizes is None else mesh.face_sizes.tolist()
        starts = np.cumsum([0, *sizes]).tolist()
        self.faces = [self.cut(f, starts[f], size) for f, size in enumerate(sizes)]
        self.triangles = [t for face in self.faces for t in face if not t.collapsed]

    def cut(self, face, first, size):
        """Rule 2."""

        def squares(a, b):
            across, d = (
                self.uv[first + b] - self.uv[first + a],
                self.p[first + b] - self.p[first + a],
            )
            return across[0] * across[0] + across[1] * across[1], dot(d, d)

        cuts = [(0, 1, 2)]
        if size == 4:
            other = squares(1, 3) < squares(0, 2)
            cuts = [(0, 1, 3), (1, 2, 3)] if other else [(0, 1, 2), (0, 2, 3)]
        halves = [self.measure(face, [first + k for k in cut]) for cut in cuts]
        a, b = halves[0], halves[-1]
        if not (a.collapsed or b.collapsed):
            a.sign = b.sign = a.sign if not b.sound or abs(a.area) >= abs(b.area) else b.sign
        return halves

    def measure(self, face, corners):
        p, uv = self.p[corners], self.uv[corners]
        triangle = Triangle(face, corners, len({tuple(row) for row in p.tolist()}) < 3)
        (d1, d2), ((u1, v1), (u2, v2)) = p[1:] - p[0], uv[1:] - uv[0]
        triangle.area = area = u1 * v2 - v1 * u2
        triangle.sign = sign = 1 if area > 0 else -1
        if live(area):
            raw = v2 * d1 - v1 * d2, (-u2) * d1 + u1 * d2
            triangle.directions = [
                F(sign) / length(d) * d if live(length(d)) else ZERO for d in raw
            ]
            triangle.magnitudes = [length(d) / abs(area) for d in raw]
        return triangle

    def pair_edges(self):
        """Rule 3."""
        runs = defaultdict(list)
        for t in self.triangles:
            for k in range(3):
                runs[self.vertex[t.corners[k]], self.vertex[t.corners[k - 2]]].append((t, k))
        for (a, b), forward in runs.items():
            for (t, k), (other, _) in zip(forward, runs.get((b, a), []), strict=False):
                t.neighbours[k] = other

    def fans(self):
        """Rule 4: each as its sign and its (triangle, corner) pairs, in triangle order."""
        for start in self.triangles:
            for k in range(3):
                if start.sound and k not in start.in_fan:
                    fan = self.spread(start, self.vertex[start.corners[k]], start.sign)
                    yield start.sign, sorted(fan, key=lambda m: self.triangles.index(m[0]))

    def spread(self, t, vertex, sign):
        k = [self.vertex[corner] for corner in t.corners].index(vertex)
        if not t.sound and not t.in_fan:
            t.sign = sign
        if k in t.in_fan or t.sign != sign:
            return []
        t.in_fan.add(k)
        beside = [t.neighbours[edge] for edge in (k, (k + 2) % 3) if edge in t.neighbours]
        return [(t, k)] + [
            member for other in beside for member in self.spread(other, vertex, sign)
        ]

    def frame(self, own, fan, sign):
        """Rule 5."""
        n = self.n[fan[0][0].corners[fan[0][1]]]
        mine = [flat(d, n) for d in own.directions]
        directions, magnitudes, total = np.zeros((2, 3), F), np.zeros(2, F), F(0)
        for t, k in fan:
            theirs = [flat(d, n) for d in t.directions]
            agree = all(dot(a, b) > self.limit for a, b in zip(mine, theirs, strict=True))
            if t.sound and (agree or not own.sound or t.face == own.face):
                before, here, after = (self.p[t.corners[k - back]] for back in (1, 0, 2))
                cosine = np.clip(dot(flat(before - here, n), flat(after - here, n)), -1, 1)
                angle = F(math.acos(cosine))
                directions += angle * np.array(theirs)
                magnitudes += angle * np.array(t.magnitudes)
                total += angle
        return Frame(*map(unit, directions), magnitudes / total if total > 0 else magnitudes, sign)

    @staticmethod
    def merge(earlier, later):
        """Rule 6."""
        if earlier is None or all(map(np.array_equal, earlier[:3], later[:3])):
            return later
        tangent, bitangent, magnitudes = map(np.add, earlier[:3], later[:3])
        return Frame(unit(tangent), unit(bitangent), F(0.5) * magnitudes, later.sign)

    def fill(self, found):
        """Rule 7."""
        default = Frame(F([1, 0, 0]), F([0, 1, 0]), F([1, 1]), -1)
        frames = [found.get(corner, default) for corner in range(len(self.p))]
        first = {self.vertex[c]: c for t in reversed(self.triangles) for c in t.corners}
        for face in self.faces:
            real = [t for t in face if not t.collapsed]
            for corner in {c for t in face for c in t.corners} - {
                c for t in real for c in t.corners
            }:
                if real:
                    (source,) = (c for c in real[0].corners if (self.p[c] == self.p[corner]).all())
                else:
                    source = first.get(self.vertex[corner], corner)
                frames[corner] = frames[source]
        return frames


@np.errstate(all="ignore")
def mikktspace(mesh, degrees=180):
    """Tangents with their signs, bitangents and magnitudes, a row for each corner."""
    model, found = Model(mesh, degrees), {}
    model.pair_edges()
    for sign, fan in list(model.fans()):
        for t, k in fan:
            found[t.corners[k]] = model.merge(found.get(t.corners[k]), model.frame(t, fan, sign))
    tangents, bitangents, magnitudes, signs = map(F, zip(*model.fill(found), strict=True))
    return np.column_stack([tangents, signs]), bitangents, magnitudes
