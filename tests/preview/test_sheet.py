import dataclasses
import io

import numpy as np
import pytest
from matplotlib.text import Text
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from PIL import Image

import nexttan as nt
from nexttan.preview import Camera, render
from tests import shapes
from tests.normal_models import rolling_normals


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def pixels(figure):
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return np.array(Image.open(file).convert("RGB"))


def test_the_sheet_labels_all_nine_views():
    labels = " | ".join(texts(render(shapes.plane(), target="godot", size=16).sheet()))
    for words in (
        *("godot (vertex basis), no map", "tangent T", "bitangent B", "normal N", "sign"),
        *("front and back", "decoded map", "world shading normal", "angle to the geometric", "lit"),
    ):
        assert words in labels


def test_a_panel_holds_its_views_own_pixels():
    views = render(shapes.torus(), rolling_normals(16, 16), size=400)
    sheet = pixels(views.sheet(["shading", "lit"]))
    for name in ("shading", "lit"):
        panel = np.rint(255 * views.picture(name)).astype(np.uint8)
        row = sliding_window_view(sheet.sum(-1), 400, axis=1) == panel[200].sum(-1)
        ((top, left),) = np.argwhere(row.all(-1)) - (200, 0)
        assert np.array_equal(sheet[top : top + 400, left : left + 400], panel)


def test_vectors_are_drawn_as_a_normal_map_is():
    picture = render(shapes.plane(), [[(0.6, 0, 0.8)]], size=9).picture("shading")
    assert_allclose(picture[4, 4], (0.8, 0.5, 0.9), atol=1e-6)


@pytest.mark.parametrize("view", ["sign", "front", "angle"])
def test_a_fault_has_another_colour(view):
    card = shapes.plane()
    flawed = dataclasses.replace(card, indices=card.indices[::-1])
    sound, faulty = (render(mesh, camera=Camera(0, 0), size=9) for mesh in (card, flawed))
    assert np.abs(sound.picture(view)[4, 4] - faulty.picture(view)[4, 4]).max() > 0.5


def test_names_from_files_stay_text():
    views = dataclasses.replace(
        render(shapes.plane(), size=8), caption="$\\frac{$ 猫\x1b", notes=("long " * 500,) * 8
    )
    figure = views.sheet("lit")
    assert pixels(figure).shape[0] < 1000  # and no warning of a missing glyph
    assert {"$\\frac{$ \\u732b\\x1b", "and 3 more notes"} <= set(texts(figure))


@pytest.mark.parametrize("size", [1, (300, 1), (1, 300)])
def test_any_size_makes_a_legible_sheet(size):
    assert 256 < pixels(render(shapes.plane(), size=size).sheet("lit")).shape[1] < 400


@pytest.mark.parametrize("views", ["depth", ["lit", "covered"], [], 3])
def test_unknown_views_are_refused(views):
    with pytest.raises(nt.InputError, match="'tangent', 'bitangent'"):
        render(shapes.plane(), size=8).sheet(views)
