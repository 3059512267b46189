"""Wavefront OBJ and its MTL libraries."""

from nexttan.io.scenes.obj._file import ObjFile
from nexttan.io.scenes.obj._write import write_obj

__all__ = ["ObjFile", "write_obj"]
