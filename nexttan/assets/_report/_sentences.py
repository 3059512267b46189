"""Each finding in plain words: a title, and what it does to the picture."""

SENTENCES = {
    "transform-singular": (
        "Flattened part",
        "A part is scaled to nothing along some axis, so it cannot be lit.",
    ),
    "transform-mirrored": (
        "Mirrored part",
        "A part is mirrored by its node, so this engine lights its bumps from the wrong side.",
    ),
    "normal-against-winding": (
        "Faces inside out",
        "Some faces point one way and their normals the other, so they look dark or vanish.",
    ),
    "uv-missing": ("No UVs", "A part has a normal map but no UVs, so the map does not show."),
    "uv-degenerate": (
        "Collapsed UVs",
        "Some faces take up no room on the map, so they show streaks or no detail.",
    ),
    "hard-edge-unsplit": (
        "Hard edge without a UV seam",
        "The two sides of a hard edge share texels, which can draw a thin line along it.",
    ),
    "tangents-missing": (
        "No tangents",
        "The mesh ships no tangents, so each engine makes up its own and they shade differently.",
    ),
    "tangent-invalid": (
        "Broken tangents",
        "Some tangents have no usable direction, which gives black or flickering spots.",
    ),
    "tangent-sign": (
        "Mirrored tangents",
        "Some tangents are mirrored against their UVs, so bumps there are lit from the wrong side.",
    ),
    "tangent-sign-mixed": (
        "Twisted tangents",
        "Tangents change sides within a face, which draws a smudge across it.",
    ),
    "tangent-mismatch": (
        "Non-standard tangents",
        "An engine that computes its own tangents will shade this map differently.",
    ),
    "not-checked": ("Not checked", "Something here could not be looked at, so it may hide faults."),
    "material-color-space": (
        "Map read as a colour",
        "The material reads its normal map as a colour, which tilts the whole surface.",
    ),
    "material-scale-bias": (
        "Unusual unpacking",
        "The material does not turn the map's values into directions in the usual way.",
    ),
    "not-a-normal-map": (
        "Not a normal map",
        "The image in the normal slot is some other kind of texture.",
    ),
    "object-space": (
        "Object-space map",
        "The map holds directions for the whole object, but is read as lying on its surface.",
    ),
    "srgb-encoded": (
        "Map saved as a colour",
        "The map went through a colour conversion, which tilts the whole surface one way.",
    ),
    "z-unsigned": (
        "Blue in another range",
        "The blue channel is stored in an unusual range, so slopes look steeper than they are.",
    ),
    "two-channels": (
        "No blue channel",
        "The map holds two of its three channels, and only some engines rebuild the third.",
    ),
    "z-negative": (
        "Texels point inward",
        "Some texels point into the surface, which gives dark spots.",
    ),
    "not-unit-length": (
        "Shortened normals",
        "The map was resized or painted like a picture, which can weaken its relief.",
    ),
    "green-inverted": (
        "Green inverted",
        "The map is for the other convention (OpenGL or DirectX), so light from above seems to "
        "come from below.",
    ),
    "normal-invalid": (
        "Broken normals",
        "Some vertex normals are zero or of the wrong length, which gives dark or uneven spots.",
    ),
    "normal-split": (
        "Crease along a UV seam",
        "The mesh's own normals break where its UVs do, which draws a line on a smooth surface.",
    ),
    "texture-turned": (
        "Turned normal map",
        "The material turns or mirrors its normal map, and engines light that in different ways.",
    ),
    "map-unreadable": (
        "Map missing or damaged",
        "A normal map cannot be read, so the surface has no detail.",
    ),
    "srgb-tagged": (
        "Map tagged as a colour",
        "The file says that the map is a colour, so a GPU tilts the whole surface.",
    ),
    "red-inverted": ("Red inverted", "Light from the left seems to come from the right."),
    "xy-swapped": (
        "Red and green swapped",
        "Bumps are lit from another direction than the rest of the model.",
    ),
    "green-mixed": (
        "Mixed green",
        "Some of the map's detail follows one convention and some the other, so no flip mends it.",
    ),
    "frame-mismatch": (
        "Baked for another engine",
        "The map was baked for another way of shading, so flat faces look bent here.",
    ),
    "frame-unknown": (
        "Map does not fit",
        "No known way of reading this map fits the mesh. It may have been baked for another one.",
    ),
    "seam": ("Visible seam", "The lighting jumps along UV seams, which shows as lines."),
    "normal-below-surface": (
        "Light leaks",
        "The map tilts the surface so far that light reaches it from behind.",
    ),
}
