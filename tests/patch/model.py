"""The documented order of operations, in Python's own floats."""

import math


def dot(u, v):
    return (u[0] * v[0] + u[1] * v[1]) + u[2] * v[2]


def unit(v):
    length = math.sqrt(dot(v, v))
    return [x / length for x in v]


def frame(c, e1):
    c = unit(c)
    along = dot(e1, c)
    e1 = unit([e - along * x for e, x in zip(e1, c, strict=True)])
    return c, e1, [c[k - 2] * e1[k - 1] - c[k - 1] * e1[k - 2] for k in range(3)]


def direction(axes, a, b, w, h, i, j):
    s = -a + (i - 0.5) * (2 * a / w)
    t = -b + (j - 0.5) * (2 * b / h)
    return unit([(c + s * e1) + t * e2 for c, e1, e2 in zip(*axes, strict=True)])
