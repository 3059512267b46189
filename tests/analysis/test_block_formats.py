import io
import struct
import sys

import numpy as np
import pytest
from PIL import Image

import nexttan as nt
from nexttan.cli import main
from nexttan.codec._block_formats import BLOCK_FORMATS
from tests.normal_models import rolling_normals

NORMALS = rolling_normals(45, 62)


@pytest.mark.parametrize(
    ("name", "bits", "bound"),
    [
        ("bc1", 4, 3),
        ("bc3nm", 8, 1.5),
        ("bc7", 8, 1.5),
        ("eac-rg11", 8, 1),
        ("astc-4x4", 8, 1),
        ("astc-6x6", 3.56, 1.5),
        ("astc-10x5", 2.56, 2),
    ],
)
def test_each_format_keeps_a_smooth_map(name, bits, bound):
    report = nt.analysis.measure(name, NORMALS)
    assert (report.bits, report.errors.shape) == (bits, (45, 62))
    assert 0.1 < report.mean < bound


@pytest.mark.parametrize(("name", "dxgi"), [("bc1", 71), ("bc7", 98)])
def test_the_error_is_that_of_pillows_decoder(name, dxgi):
    head = [124, 0x1007, 45, 62, *[0] * 14, 32, 4, 0x30315844, *[0] * 10, dxgi, 3, 0, 1, 0]
    blocks = BLOCK_FORMATS[name].compressed(nt.encode(NORMALS))
    with Image.open(io.BytesIO(b"DDS " + struct.pack("<36I", *head) + blocks.tobytes())) as image:
        errors = nt.analysis.angular_error(nt.decode(np.asarray(image)), NORMALS)
    np.testing.assert_allclose(nt.analysis.measure(name, NORMALS).errors, errors, atol=1e-3)


def test_a_missing_extra_leaves_its_rows_out_and_says_so(tmp_path, monkeypatch, capsys):
    nt.write_normal_map(tmp_path / "a.png", NORMALS)
    monkeypatch.setitem(sys.modules, "astc_encoder", None)
    assert main(["map", "error", str(tmp_path / "a.png")]) == 0
    out, err = capsys.readouterr()
    assert "bc7" in out and "astc" not in out
    assert "left out astc-4x4, astc-6x6, astc-8x8" in err and "[textures]" in err


def test_a_compressed_file_is_measured_against_its_source(tmp_path):
    source, dds = tmp_path / "a.exr", tmp_path / "a.dds"
    nt.write_normal_map(source, NORMALS)
    nt.write_normal_map(dds, NORMALS, mips=False)
    model, file = nt.assets.map_error(source, encodings=["bc5"], compressed=[dds])
    assert (file.encoding, file.bits) == ("a.dds", round(8 * (148 + 12 * 16 * 16) / (45 * 62), 2))
    assert file.mean == pytest.approx(model.mean, rel=0.01)
    nt.write_normal_map(dds, NORMALS[:8])
    with pytest.raises(nt.FileError, match="is 62 x 8 texels, but its source is 62 x 45"):
        nt.assets.map_error(source, compressed=[dds])
