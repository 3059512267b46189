"""Wavefront OBJ and its MTL libraries."""
