"""Small PLY and STL files, written without trimesh."""

import struct

import numpy as np

POINTS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1]], float)
TRIANGLES = [[0, 1, 2], [0, 2, 3]]
FORMS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


def ply(form, faces=TRIANGLES, points=POINTS):
    lines = ["ply", f"format {form} 1.0", f"element vertex {len(points)}"]
    lines += [f"property double {name}" for name in "xyz"]
    lines += [f"property uchar {name}" for name in ("red", "green", "blue")]
    lines += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header"]
    rows = [("3d3B", [*point, 255, 128, 0]) for point in points.tolist()]
    rows += [(f"B{len(face)}i", [len(face), *face]) for face in faces]
    if form == "ascii":
        return "\n".join([*lines, *(" ".join(map(str, row)) for _, row in rows), ""]).encode()
    body = b"".join(struct.pack(FORMS[form] + kinds, *row) for kinds, row in rows)
    return "\n".join([*lines, ""]).encode() + body


def stl(form, corners=POINTS[TRIANGLES]):
    if form == "binary":
        facets = (struct.pack("<12fH", 0, 0, 1, *facet.ravel(), 0) for facet in corners)
        return b"solid, yet binary".ljust(80) + struct.pack("<I", len(corners)) + b"".join(facets)
    vertices = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in facet) for facet in corners)
    facets = (f"facet normal 0 0 1\nouter loop\n{each}endloop\nendfacet\n" for each in vertices)
    return f"solid a\n{''.join(facets)}endsolid a\n".encode()
