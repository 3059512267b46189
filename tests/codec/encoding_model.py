"""The formulas of docs/encodings.md, one vector at a time, with the math module's trigonometry."""

import math


def to_coordinates(name, vector, cap=90):
    x, y, z = (float(c) / math.hypot(*vector) for c in vector)
    l1 = abs(x) + abs(y) + abs(z)
    match name:
        case "xyz":
            return x, y, z
        case "xy":
            return x, y
        case "octahedral":
            return (x / l1, y / l1) if z >= 0 else fold(x / l1, y / l1)
        case "hemi-octahedral":
            return (x + y) / l1, (x - y) / l1
        case "spherical":
            return math.atan2(y, x) / math.pi, 2 * math.acos(z) / math.pi - 1
        case "stereographic":
            scale = (1 + z) * math.tan(math.radians(cap / 2))
            return x / scale, y / scale


def from_coordinates(name, coordinates, cap=90):
    u, v = coordinates[:2]
    match name:
        case "xyz":
            vector = coordinates
        case "xy":
            vector = u, v, math.sqrt(max(0, 1 - u * u - v * v))
        case "octahedral":
            z = 1 - abs(u) - abs(v)
            vector = (u, v, z) if z >= 0 else (*fold(u, v), z)
        case "hemi-octahedral":
            vector = (u + v) / 2, (u - v) / 2, 1 - abs(u + v) / 2 - abs(u - v) / 2
        case "spherical":
            vector = from_angles((v + 1) * math.pi / 2, u * math.pi)
        case "stereographic":
            radius = min(math.hypot(u, v), 1) * math.tan(math.radians(cap / 2))
            vector = from_angles(2 * math.atan(radius), math.atan2(v, u))
    return [c / math.hypot(*vector) for c in vector]


def fold(u, v):
    return (1 - abs(v)) * (-1 if u < 0 else 1), (1 - abs(u)) * (-1 if v < 0 else 1)


def from_angles(tilt, azimuth):
    return math.sin(tilt) * math.cos(azimuth), math.sin(tilt) * math.sin(azimuth), math.cos(tilt)


def scaled(coordinate, bits, signed):
    """Where a coordinate lies among the codes, before rounding."""
    return coordinate * (2 ** (bits - 1) - 1) if signed else (coordinate + 1) / 2 * (2**bits - 1)


def unscaled(code, bits, signed):
    return max(code / (2 ** (bits - 1) - 1), -1) if signed else 2 * code / (2**bits - 1) - 1


def encode(encoding, vector):
    coordinates = to_coordinates(encoding.name, vector, encoding.cap)
    exact = (scaled(c, encoding.bits, encoding.signed) for c in coordinates)
    return [int(math.copysign(math.floor(abs(c) + 0.5), c)) for c in exact]


def decode(encoding, codes):
    coordinates = [unscaled(int(k), encoding.bits, encoding.signed) for k in codes]
    return from_coordinates(encoding.name, coordinates, encoding.cap)
