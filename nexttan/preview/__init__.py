"""What a normal map does to a mesh, as arrays and as a labelled sheet. See docs/preview.md."""

from nexttan._base._publishing import publish
from nexttan.preview._camera import Camera
from nexttan.preview._render import render
from nexttan.preview._views import Views

__all__ = ["Camera", "Views", "render"]

publish(__name__)
