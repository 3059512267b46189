import numpy as np


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def distinct(*columns):
    """The number of different rows, with the arrays side by side."""
    return len(np.unique(np.hstack(columns), axis=0))
