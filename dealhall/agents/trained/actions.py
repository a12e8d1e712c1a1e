"""Reads a learner's action, in whichever shape its library gives it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from dealhall.base.errors import UserError


def share_in(action: ArrayLike) -> float:
    """Its one number. The caller holds that between 0 and 1."""
    try:
        (share,) = np.asarray(action, dtype=float).ravel().tolist()
    except (TypeError, ValueError):
        share = math.nan
    if math.isnan(share):
        raise UserError(f"An action is one number from 0 to 1, not {action!r:.80}.")
    return float(share)
