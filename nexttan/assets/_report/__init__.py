"""One HTML page about some assets, which opens offline. See docs/reports.md."""

from nexttan.assets._report._page import Entry, Exhibit, check_page_path, write_page
from nexttan.assets._report._picture import Picture, map_picture, picture

__all__ = ["Entry", "Exhibit", "Picture", "check_page_path", "map_picture", "picture", "write_page"]
