"""USD text for tests: the two quads of `gltf_files`, with u = 0, 1, 0 across them and V up."""

import numpy as np
from pxr import Usd, UsdGeom

POINTS = "[(0,0,0), (1,0,0), (2,0,0), (0,1,0), (1,1,0), (2,1,0)]"
UVS = "[(0,0), (1,0), (0,0), (0,1), (1,1), (0,1)]"
ST = f'texCoord2f[] primvars:st = {UVS} (interpolation = "vertex")'
UNPACKED = """
    float4 inputs:scale = (2, 2, 2, 1)
    float4 inputs:bias = (-1, -1, -1, 0)
    token inputs:sourceColorSpace = "raw"
"""
CORNERS = [0, 1, 4, 3, 1, 2, 5, 4]
TANGENTS = np.float32([[1, 0, 0, 1]] * 4 + [[-1, 0, 0, -1]] * 4)


def shape(points=f"= {POINTS}", indices=CORNERS, sizes=(4, 4)):
    return f"""
        point3f[] points{"" if points.startswith(".") else " "}{points}
        int[] faceVertexCounts = {list(sizes)}
        int[] faceVertexIndices = {list(indices)}
    """


def prim(kind, name, *lines, meta=""):
    return f'def {kind} "{name}" ({meta})\n{{\n' + "\n".join(lines) + "\n}\n"


def quads(*lines, name="Quads", meta="", **arguments):
    return prim("Mesh", name, shape(**arguments), *(lines or [ST]), meta=meta)


def switch(kind, name, set_name, *lines, **variants):
    """A prim with a variant set, whose first variant is selected."""
    body = "\n".join(f'"{variant}" {text}' for variant, text in variants.items())
    meta = f'variants = {{string {set_name} = "{next(iter(variants))}"}}\n'
    body = f'variantSet "{set_name}" = {{\n{body}\n}}'
    return prim(kind, name, *lines, body, meta=f'{meta}prepend variantSets = "{set_name}"')


def block(*lines, meta=""):
    return f"({meta})\n{{\n" + "\n".join(lines) + "\n}"


def bound(material):
    return f"rel material:binding = </{material}>"


def subset(name, faces, material):
    family = 'uniform token familyName = "materialBind"'
    return prim("GeomSubset", name, family, f"int[] indices = {faces}", bound(material))


def material(name, file="normal.png", uvs="st", texture="", transform="", inputs=""):
    """A UsdPreviewSurface with a normal texture, whose UV set is an input of the material."""

    def shader(child, kind, *lines):
        return prim("Shader", child, f'uniform token info:id = "{kind}"', *lines)

    return prim(
        "Material",
        name,
        f"token outputs:surface.connect = </{name}/Surface.outputs:surface>",
        f'string inputs:frame:stPrimvarName = "{uvs}"',
        inputs,
        shader(
            "Surface",
            "UsdPreviewSurface",
            f"normal3f inputs:normal.connect = </{name}/Map.outputs:rgb>",
            "token outputs:surface",
        ),
        shader(
            "Map",
            "UsdUVTexture",
            f"asset inputs:file = @{file}@",
            f"float2 inputs:st.connect = </{name}/{'Move' if transform else 'UV'}.outputs:result>",
            texture or UNPACKED,
            "float3 outputs:rgb",
        ),
        shader(
            "Move",
            "UsdTransform2d",
            f"float2 inputs:in.connect = </{name}/UV.outputs:result>",
            transform,
            "float2 outputs:result",
        ),
        shader(
            "UV",
            "UsdPrimvarReader_float2",
            f"string inputs:varname.connect = </{name}.inputs:frame:stPrimvarName>",
            "float2 outputs:result",
        ),
    )


def node(name, kind, *lines, **wires):
    """A shader of the material /M. Keywords name the nodes that feed its inputs."""
    feeds = (f"float3 inputs:{k}.connect = </M/{v}.outputs:out>" for k, v in wires.items())
    identity = f'uniform token info:id = "{kind}"'
    return prim("Shader", name, identity, *lines, *feeds, "float3 outputs:out")


def materialx(*nodes):
    output = "token outputs:mtlx:surface.connect = </M/Surface.outputs:out>"
    return prim("Material", "M", output, *nodes)


def write(path, *prims, meta=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#usda 1.0\n({meta})\n" + "\n".join(prims))
    return path


def primvar(path, prim_path, name, time=0, **selections):
    """A primvar as USD itself composes and flattens it, or None."""
    stage = Usd.Stage.Open(str(path))
    stage.SetEditTarget(stage.GetSessionLayer())
    for key, variant in selections.items():
        owner = next(p for p in stage.Traverse() if p.GetVariantSets().HasVariantSet(key))
        owner.GetVariantSet(key).SetVariantSelection(variant)
    found = UsdGeom.PrimvarsAPI(stage.GetPrimAtPath(prim_path)).GetPrimvar(name)
    if not found:
        return None
    assert found.GetInterpolation() == "faceVarying"
    return np.array(found.ComputeFlattened(time))
