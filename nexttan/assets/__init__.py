"""Workflows: a file goes in and a file comes out. Each command is one of these functions."""

from nexttan.assets._add_tangents import add_tangents
from nexttan.assets._bake import BakeReport, bake_asset
from nexttan.assets._bake_outputs import BakedMap
from nexttan.assets._batch import Outcome, run_batch
from nexttan.assets._check import check_asset
from nexttan.assets._checking._findings import CheckedMap, CheckReport, Finding
from nexttan.assets._map_blend import blend_maps
from nexttan.assets._map_convert import convert_map
from nexttan.assets._map_error import EncodingCost, map_error
from nexttan.assets._map_files import MapReport
from nexttan.assets._map_from_height import map_from_height
from nexttan.assets._preview import preview_asset
from nexttan.assets._rebase import rebase_asset
from nexttan.assets._rebase_report import RebasedMap, RebaseReport
from nexttan.assets._tangent_report import PrimitiveReport, TangentReport

__all__ = [
    "BakeReport",
    "BakedMap",
    "CheckReport",
    "CheckedMap",
    "EncodingCost",
    "Finding",
    "MapReport",
    "Outcome",
    "PrimitiveReport",
    "RebaseReport",
    "RebasedMap",
    "TangentReport",
    "add_tangents",
    "bake_asset",
    "blend_maps",
    "check_asset",
    "convert_map",
    "map_error",
    "map_from_height",
    "preview_asset",
    "rebase_asset",
    "run_batch",
]
