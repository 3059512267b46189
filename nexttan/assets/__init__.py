"""Workflows: a file goes in and a file comes out. Each command is one of these functions."""

from nexttan._base._publishing import publish
from nexttan.assets._bake import BakeReport, bake_asset
from nexttan.assets._bake._outputs import BakedMap
from nexttan.assets._batch import Outcome, run_batch
from nexttan.assets._check import check_asset
from nexttan.assets._check._findings import CheckedMap, CheckReport, Finding
from nexttan.assets._delivery import BatchReport, check_assets, fix_asset, fix_assets
from nexttan.assets._fix._report import AppliedFix, FixReport
from nexttan.assets._maps._blend import blend_maps
from nexttan.assets._maps._convert import convert_map
from nexttan.assets._maps._error import EncodingCost, map_error
from nexttan.assets._maps._files import MapReport
from nexttan.assets._maps._from_height import map_from_height
from nexttan.assets._maps._to_height import HeightReport, map_to_height
from nexttan.assets._preview import preview_asset
from nexttan.assets._rebase import rebase_asset
from nexttan.assets._rebase._report import RebasedMap, RebaseReport
from nexttan.assets._tangents._add import add_tangents
from nexttan.assets._tangents._report import PrimitiveReport, TangentReport

__all__ = [
    "AppliedFix",
    "BakeReport",
    "BakedMap",
    "BatchReport",
    "CheckReport",
    "CheckedMap",
    "EncodingCost",
    "Finding",
    "FixReport",
    "HeightReport",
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
    "check_assets",
    "convert_map",
    "fix_asset",
    "fix_assets",
    "map_error",
    "map_from_height",
    "map_to_height",
    "preview_asset",
    "rebase_asset",
    "run_batch",
]

publish(__name__)
