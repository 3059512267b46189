import numpy as np


def distinct(*columns):
    """The number of different rows, with the arrays side by side."""
    return len(np.unique(np.hstack(columns), axis=0))
