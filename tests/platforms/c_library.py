"""The two public headers, declared for ctypes."""

import ctypes as c

import numpy as np

STATUSES = ("OK", "NO_MEMORY", "MISSING_ARRAY", "BAD_INDEX", "BAD_FACES", "BAD_STRIDE")
STATUSES += ("BAD_OPTION", "NOT_FINITE", "TOO_LARGE")
FLOATS, WORDS = c.POINTER(c.c_float), c.POINTER(c.c_uint32)


def structure(name, **fields):
    return type(name, (c.Structure,), {"_fields_": list(fields.items())})


Attribute = structure(
    "Attribute", values=c.c_void_p, count=c.c_size_t, indices=c.c_void_p, stride=c.c_size_t
)
Layout = structure(
    "Layout",
    **dict.fromkeys(["positions", "uvs", "normals"], Attribute),
    corner_count=c.c_size_t,
    face_sizes=c.c_void_p,
    face_count=c.c_size_t,
    v_down=c.c_bool,
)
Options = structure("Options", method=c.c_int, no_repair=c.c_bool)
Buffers = structure(
    "Buffers", vertices=c.c_size_t, triangles=c.c_size_t, indices=WORDS, source=WORDS, uvs=FLOATS
)

Getter = c.CFUNCTYPE(None, c.c_void_p, FLOATS, c.c_int, c.c_int)
CALLBACKS = {
    "faces": c.CFUNCTYPE(c.c_int, c.c_void_p),
    "corners": c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_int),
    **dict.fromkeys(["positions", "normals", "uvs"], Getter),
    "set_basic": c.CFUNCTYPE(None, c.c_void_p, FLOATS, c.c_float, c.c_int, c.c_int),
    "set_whole": c.CFUNCTYPE(None, c.c_void_p, FLOATS, FLOATS, *[c.c_float] * 2, *[c.c_int] * 3),
}
Interface = structure("Interface", **CALLBACKS)
Context = structure("Context", interface=c.POINTER(Interface), user_data=c.c_void_p)


def address(array):
    return c.c_void_p(None if array is None else array.ctypes.data)


def describe(mesh):
    """An `nt.Mesh` as a nexttan_mesh, which points into its arrays."""

    def attribute(values, own):
        if values is None:
            return Attribute()
        return Attribute(
            address(values), len(values), address(mesh.indices if own is None else own)
        )

    return Layout(
        attribute(mesh.positions, None),
        attribute(mesh.uvs, mesh.uv_indices),
        attribute(mesh.normals, mesh.normal_indices),
        mesh.corner_count,
        address(mesh.face_sizes),
        mesh.face_count,
        mesh.uv_origin == "top-left",
    )


def through_callbacks(generate, mesh, *, without=()):
    """What `generate(context)` returns, and what each setter got. The rest stays infinite."""
    sizes = [3] * mesh.face_count if mesh.face_sizes is None else mesh.face_sizes.tolist()
    starts = np.cumsum([0, *sizes]).tolist()
    basic, whole = (np.full((mesh.corner_count, width), np.inf, np.float32) for width in (4, 9))

    def getter(name):
        rows = mesh.per_corner(name)
        size, first = rows.itemsize * rows.shape[1], rows.ctypes.data
        return lambda _, out, face, k, rows=rows: c.memmove(
            out, first + (starts[face] + k) * size, size
        )

    def set_basic(_, tangent, sign, face, k):
        basic[starts[face] + k] = *tangent[:3], sign

    def set_whole(_, tangent, bitangent, s, t, positive, face, k):
        whole[starts[face] + k] = *tangent[:3], 2 * positive - 1, *bitangent[:3], s, t

    functions = {name: getter(name) for name in ("positions", "normals", "uvs")}
    functions |= {"faces": lambda _: len(sizes), "corners": lambda _, face: sizes[face]}
    functions |= {"set_basic": set_basic, "set_whole": set_whole}
    interface = Interface(**{n: CALLBACKS[n](f) for n, f in functions.items() if n not in without})
    return generate(c.byref(Context(c.pointer(interface)))), basic, whole
