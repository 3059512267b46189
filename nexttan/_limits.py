"""The sizes past which input is refused. docs/limits.md lists them for users."""

MAX_CORNERS = 2**31 - 1
MAX_POLYGON_CORNERS = 10_000
MAX_IMAGE_SIDE = 32_768
MAX_PREVIEW_SIDE = 2_048

#: The default for ``max_bytes``: how much a file may decode to.
MAX_BYTES = 2**32

#: How many faces on one texel are compared when a map is rebased.
MAX_REBASE_LAYERS = 16

#: Samples a texel, along each axis, in a bake.
MAX_SAMPLES = 16
#: The largest coordinate or distance for rays. Embree multiplies three of them in float32.
MAX_DISTANCE = 10**12
