"""One HTML page about some assets, which opens offline. See docs/reports.md."""

from nexttan.assets._report._page import Exhibit, Listing, check_page_path, write_page
from nexttan.assets._report._picture import Picture, map_picture, picture

__all__ = [
    "Exhibit",
    "Listing",
    "Picture",
    "check_page_path",
    "map_picture",
    "picture",
    "write_page",
]
