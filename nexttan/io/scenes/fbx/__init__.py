"""Autodesk FBX of version 7, binary and ASCII."""

from nexttan.io.scenes.fbx._file import FbxFile

__all__ = ["FbxFile"]
