"""Moves a normal texture's transform into the UVs, where tangents follow it in every engine."""

from nexttan._geometry._reshaping import moved_uvs
from nexttan.io._material_edits import folded_slots, why_no_fold
from nexttan.io._scene import Material
from nexttan.io.scenes.gltf._editor import Editor, Json
from nexttan.io.scenes.gltf._geometry import MaterialOrigin
from nexttan.io.scenes.gltf._json import quoted
from nexttan.io.scenes.gltf._materials import material_entries, texture_infos, unplace
from nexttan.io.scenes.gltf._primitives import Primitive


def fold_obstacle(material: Material, origin: MaterialOrigin, users: list[Primitive]) -> str:
    for user in users:
        label = f"a mesh of the material {quoted(material.name)}"
        if len(material_entries(user.document.root, user.entry)) > 1:
            return f"{label} has other materials on the same UVs"
        if origin.uv_set not in user.attributes:
            return f"{label} has no {origin.uv_set}"
        if any(origin.uv_set in target for target in user.targets):
            return f"{label} morphs its UVs"
    return why_no_fold(material)


def fold(editor: Editor, material: Material, origin: MaterialOrigin, users: list[Primitive]) -> str:
    """The name of the folded set. It is a new one if other textures need the old as it was."""
    assert material.normal_texture and material.normal_texture.uv_transform is not None
    (alike, others), old = folded_slots(material), origin.uv_set
    number = max(map(_free_number, users)) if others else _number(old)
    sharers: dict[str, list[Primitive]] = {}
    for user in users:
        sharers.setdefault(user.attributes[old].path, []).append(user)
    for group in sharers.values():
        places: list[tuple[Json, str]] = []
        for user in group:
            table = user.entry.data["attributes"]
            for gap in range(_free_number(user), number):  # glTF allows none
                table[f"TEXCOORD_{gap}"] = editor.shared(table[old])
            places.append((table, f"TEXCOORD_{number}"))
        uvs = moved_uvs(group[0].values(old), material.normal_texture.uv_transform)
        editor.assign(editor.floats(uvs), places)
    for slot, info in texture_infos(origin.entry).items():
        if slot in alike:
            unplace(info)
            info.data.update({"texCoord": number} if number else {})
    return f"TEXCOORD_{number}"


def _number(name: str) -> int:
    return int(name.removeprefix("TEXCOORD_"))


def _free_number(primitive: Primitive) -> int:
    count = len(primitive.attributes)
    return max((k + 1 for k in range(count) if f"TEXCOORD_{k}" in primitive.attributes), default=0)
