"""A stage as parts."""

import dataclasses
import functools
from typing import Any

import numpy as np
from pxr import UsdGeom, UsdShade

from nexttan._geometry._mesh import Mesh
from nexttan._geometry._pieces import split_faces
from nexttan.io._budget import DECODED_BYTES, PART_BYTES
from nexttan.io._scene import Material, Part
from nexttan.io.scenes.usd._geometry import (
    Geometry,
    find_normals,
    find_primvar,
    find_uvs,
    numbers,
    read_geometry,
    require_below,
    stored_tangents,
)
from nexttan.io.scenes.usd._materials import Look, LookReader, shared_path
from nexttan.io.scenes.usd._placement import placed_meshes
from nexttan.io.scenes.usd._stage import START, Asset, blaming_prim


def scene_parts(asset: Asset) -> list[Part]:
    looks, two_sided = LookReader(asset), functools.cache(_two_sided)
    pieces: dict[object, dict[int, Mesh]] = {}
    parts = []
    for prim, matrices in placed_meshes(asset):
        with blaming_prim(prim):
            for number, owner in enumerate(material_owners(prim)):
                look = looks.read(owner)
                primvars = _primvars(prim, look)
                sources = (*primvars, find_normals(prim))  # an instance may inherit its own
                key = shared_path(prim), *(_identity(source) for source in sources)
                if key not in pieces:
                    pieces[key] = _pieces(asset, prim, *primvars)
                if (mesh := pieces[key].get(number)) is None:
                    continue
                size = PART_BYTES + DECODED_BYTES * (mesh.vertex_count + mesh.corner_count)
                asset.spend(size * len(matrices), "its instances")
                material = look.material
                if material and UsdGeom.Mesh(prim).GetDoubleSidedAttr().Get():
                    material = two_sided(material)
                path = str(prim.GetPath())
                parts += [Part(path, mesh, m.copy(), material, path) for m in matrices]
    return parts


def material_owners(prim: Any) -> list[Any]:
    """The mesh, which stands for the faces in no subset, and then its material subsets."""
    subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets()
    return [prim, *(s.GetPrim() for s in subsets if s.GetElementTypeAttr().Get() == "face")]


def mapping_primvar(prim: Any, look: Look) -> Any:
    """The UVs that a look uses. Only a normal texture insists on its own."""
    return find_uvs(prim, look.uvs) or (None if look.is_normal_mapped else find_uvs(prim, None))


def _primvars(prim: Any, look: Look) -> tuple[Any, Any, Any]:
    binormals = find_primvar(prim, look.binormals) or find_primvar(prim, "bitangents")
    return mapping_primvar(prim, look), find_primvar(prim, look.tangents), binormals


def _identity(source: Any) -> object:
    if source is None:
        return None
    attribute = source.GetAttr() if isinstance(source, UsdGeom.Primvar) else source
    return shared_path(attribute.GetPrim()), attribute.GetName()


def _pieces(asset: Asset, prim: Any, uvs: Any, tangents: Any, binormals: Any) -> dict[int, Mesh]:
    """The faces of each of `material_owners` that has some."""
    geometry = read_geometry(prim, uvs, asset)
    if geometry is None:
        return {}
    stored = stored_tangents(geometry, tangents, binormals)
    mesh = dataclasses.replace(geometry.mesh, tangents=stored)
    used, owners = np.unique(_face_owners(prim, geometry), return_inverse=True)
    cut = split_faces(mesh, owners.astype(np.uint32))
    return {number: piece for number, (piece, _) in zip(used.tolist(), cut, strict=True)}


def _face_owners(prim: Any, geometry: Geometry) -> Any:
    """For each face its place in `material_owners`, or -1 for a hole."""
    owners = np.zeros(geometry.counts["uniform"], np.intp)
    lists = [UsdGeom.Subset(subset).GetIndicesAttr() for subset in material_owners(prim)[1:]]
    for number, attribute in [*enumerate(lists, 1), (-1, UsdGeom.Mesh(prim).GetHoleIndicesAttr())]:
        faces = numbers(attribute, START, np.intp).reshape(-1)
        require_below(str(attribute.GetPath()), faces, len(owners), "faces")
        owners[faces] = number
    return owners[geometry.faces]


def _two_sided(material: Material) -> Material:
    return dataclasses.replace(material, double_sided=True)
