"""Changes a GLB as a document. Changed as bytes, nearly every one would stop at the JSON parser."""

import copy
import json
import random
import struct

from tests.gltf_files import glb

VALUES = [
    *range(-1, 7), 12, 255, 65535, 2**20, 2**31, 2**32, 2**63, 10**400, *range(5120, 5127),
    0.5, -0.0, 1e-320, 1e-30, 1e30, 1e308, -1e308, float("inf"), float("nan"),
    None, True, False, [], {}, [[]], [{}], "", "\x1b[2J\0\n", "\ud800", "x" * 300, "%00", "a.glb",
    "SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4", "data:,", "data:;base64,AAAA",
]  # fmt: skip
KEYS = [
    "POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0", "bufferView",
    "byteOffset", "byteStride", "normalized", "sparse", "indices", "mode", "material", "targets",
    "children", "matrix", "mesh", "skin", "name", "uri", "texCoord", "extensions", "extras",
]  # fmt: skip


def split_glb(data):
    (size,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + size]), data[28 + size :]


def mutate_gltf(data, seed, mutate_bytes):
    """`data` with a change to its JSON, to its buffer or, seldom, to any of its bytes."""
    rng = random.Random(seed)
    try:
        document, binary = split_glb(data)
    except (ValueError, RecursionError, struct.error):
        return mutate_bytes(data)
    kind = rng.random()
    if kind < 0.05:
        return mutate_bytes(data)
    if kind < 0.25 and binary:
        binary = mutate_bytes(binary).ljust(len(binary), b"\0")
    elif slots := list(_slots(document)):
        _change(rng, slots)
    return glb(document, binary)


def _slots(value):
    """(container, key) for every value in the document that a reader looks at."""
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if key not in ("min", "max"):
                yield from _slots(value[key])


def _change(rng, slots):
    owner, key = rng.choice(slots)
    other, other_key = rng.choice(slots)
    borrowed, fresh = copy.deepcopy((other[other_key], rng.choice(VALUES)))
    match rng.randrange(8), owner:
        case 0, _:
            del owner[key]
        case 1, list():
            owner.append(copy.deepcopy(owner[key]))
        case 1, dict():
            owner[str(other_key)] = borrowed
        case 2, dict():
            owner[rng.choice(KEYS)] = rng.choice([borrowed, fresh, rng.randrange(8)])
        case 3 | 4, _ if type(owner[key]) is int:
            owner[key] += rng.choice([-4, -3, -2, -1, 1, 2, 3, 4])
        case 5, _:
            owner[key] = borrowed
        case _:
            owner[key] = fresh
