"""PLY and STL, through trimesh's loaders."""

from nexttan.io.scenes.scans._file import PlyFile, StlFile

__all__ = ["PlyFile", "StlFile"]
