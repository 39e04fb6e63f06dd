"""Tell the user of something slow that is no fault, such as a download."""

import logging
from functools import cache

BUILDING_KERNELS = "building kernels for this CPU; that takes about 10 s, once"


@cache
def notice(text: str) -> None:
    """Said once. It has a warning's level, since Python shows nothing lower to a program that set up no logging."""
    logging.getLogger("fsm_call").warning("%s", text, extra={"is_notice": True})
