"""The sizes past which input is refused. docs/limits.md lists them for users."""

MAX_CORNERS = 2**31 - 1
MAX_POLYGON_CORNERS = 10_000
MAX_IMAGE_SIDE = 32_768
MAX_PREVIEW_SIDE = 2_048
MAX_VOLUME_TEXELS = 2**31 - 1
#: A window's origin, in texels. Up to here float64 tells a texel's centre from its edges.
MAX_WINDOW_ORIGIN = 2**50
#: How many directions are spread over an encoding's domain to measure it.
MAX_MEASURED_DIRECTIONS = 10**8

#: The default for ``max_bytes``: how much a file may decode to.
MAX_BYTES = 2**32
MAX_JSON_DEPTH = 200
#: An accessor with no bufferView costs its file nothing. Real ones are morph targets, as long as
#: a stored accessor, so one may pass this count only up to the number of bytes in the buffers.
MAX_UNSTORED_COUNT = 2**20

#: (times, share): a file that decodes to over so many times its size gets only that share of
#: ``max_bytes`` or of its default, so that a few megabytes cannot claim what large assets need.
SCENE_EXPANSION = 100, 8
IMAGE_EXPANSION = 250, 4  # the share holds the normals of a flat map of 8,192 x 8,192

#: How many faces on one texel are compared when a map is rebased.
MAX_REBASE_LAYERS = 16

#: Samples a texel, along each axis, in a bake.
MAX_SAMPLES = 16
#: The largest coordinate or distance for rays. Embree multiplies three of them in float32.
MAX_DISTANCE = 10**12
