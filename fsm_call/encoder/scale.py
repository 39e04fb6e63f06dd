"""Put another encoder's cosines on the scale that the shipped calibration was fitted for.

Encoders differ widely here: unrelated texts get about 0.05 from MiniLM, and 0.75 from E5.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from fsm_call.models.protocol import Floats

Embed = Callable[[Sequence[str]], Floats]
_UNRELATED, _MATCHING = 0.044, 0.382  # what `anchors` gives for all-MiniLM-L6-v2


def anchors(requests: Embed, descriptions: Embed) -> tuple[float, float]:
    """The mean cosine of a request with other functions, and with its own, on model-written pairs."""
    lines = Path(__file__).with_name("pairs.txt").read_text("utf-8").splitlines()
    asked, described = zip(*(line.split(" | ") for line in lines), strict=True)
    cosines, is_pair = np.einsum("id,jd->ij", requests(asked), descriptions(described)), np.eye(len(lines), dtype=bool)
    return float(cosines[~is_pair].mean()), float(cosines[is_pair].mean())


def fit_scale(requests: Embed, descriptions: Embed) -> tuple[float, float]:
    """The factor and the offset."""
    unrelated, matching = anchors(requests, descriptions)
    factor = (_MATCHING - _UNRELATED) / max(matching - unrelated, 1e-3)
    return factor, _UNRELATED - factor * unrelated
