import io

import numpy as np
import pytest
from PIL import Image

import nexttan as nt
from tests.normal_models import random_normals


@pytest.mark.parametrize("repeats", [1, 32])
def test_a_quickly_written_png_is_exact_and_about_as_small_as_pillows(tmp_path, repeats):
    normals = np.tile(random_normals((256, 256 // repeats), max_tilt=20), (1, repeats, 1))
    nt.write_normal_map(tmp_path / "a.png", normals)
    theirs = io.BytesIO()
    with Image.open(tmp_path / "a.png") as image:
        np.testing.assert_array_equal(image, nt.encode(normals))
        image.save(theirs, "png")
    assert (tmp_path / "a.png").stat().st_size < 1.25 * theirs.tell()
