import numpy as np
import pytest

import nexttan as nt
from nexttan._maps._channel_layout import as_layout
from nexttan.testing import assert_within_angle

X, Y, Z = NORMAL = (0.36, -0.48, 0.8)

# What each layout stores, from -1 to 1.
STORED = {
    "x,-y,z": (X, -Y, Z),
    "-x,y": (-X, Y),
    "y,x,z,1": (Y, X, Z, 1),
    "z,-x,y": (Z, -X, Y),
    "x,y,-z": (X, Y, -Z),
    "x,y,z01": (X, Y, 2 * Z - 1),
    "0,y,0,x": (-1, Y, -1, X),
    "x,x,x,y": (X, X, X, Y),
    "data, -Y, data, -X": (1, -Y, 1, -X),
}


@pytest.mark.parametrize("layout", STORED)
@pytest.mark.parametrize(("dtype", "scale"), [("uint8", 255), ("uint16", 65535), ("float32", 1)])
def test_each_channel_holds_what_the_layout_says(layout, dtype, scale):
    expected = (np.array(STORED[layout]) + 1) / 2 * scale
    texels = nt.encode(NORMAL, channels=layout, dtype=dtype)
    np.testing.assert_allclose(texels, expected, atol=0.501 if scale > 1 else 1e-6)
    assert_within_angle(nt.decode(texels, channels=layout), NORMAL, 0.4)


def test_the_released_arguments_are_layouts():
    assert str(as_layout(3, True, "down")) == "x,-y,z:signed"
    assert str(as_layout("x,-y", green="down")) == "x,-y"
    texels = nt.encode(NORMAL, channels="y,x:signed", dtype="float32")
    np.testing.assert_allclose(texels, (Y, X), atol=1e-6)


def test_tilt_is_limited_from_plus_z_in_any_layout():
    for layout in ("x,y,-z", "x,y,z01", "y,x"):
        texels = nt.encode([0.6, 0, -0.8], channels=layout, dtype="float32", max_tilt=30)
        assert_within_angle(nt.decode(texels, channels=layout), [0.5, 0, 0.75**0.5], 1e-3)
    with pytest.raises(nt.InputError, match="z < 0"):
        nt.encode([0.6, 0, -0.8], channels="x,y,z01")


@pytest.mark.parametrize("layout", ["", "x", "x,z", "x,y,-x", "x,y,z,z01", "x,y,0,0,0", "xyz", 4])
def test_a_bad_layout_is_refused_with_the_notation(layout):
    with pytest.raises(nt.InputError, match="for each of 2 to 4 channels"):
        nt.encode(NORMAL, channels=layout)
