"""What one more token adds to a pass on this machine, from the passes so far."""

_MEMORY = 0.98  # the weight of a pass falls by this with each later one
_USUAL = 0.04  # until the passes say otherwise
_DOUBT = 30.0  # the variance of sizes, summed over passes, at which they count as much as `_USUAL`
_LONGEST = 128  # tokens; longer passes are prompts, and would outweigh the rest
_LEAST, _MOST = 0.004, 0.5


class PassCost:
    """Fits seconds = fixed + slope * tokens by least squares."""

    def __init__(self) -> None:
        self._is_warm = False
        self._count = self._tokens = self._seconds = self._variance = self._covariance = 0.0

    def note(self, tokens: int, seconds: float) -> None:
        was_warm, self._is_warm = self._is_warm, True  # the first pass also pays for loading
        if not was_warm or tokens > _LONGEST:
            return
        if self._count > 2:  # a stall says nothing about tokens
            seconds = min(seconds, 2 * (self._seconds + self._slope * max(tokens - self._tokens, 0)))
        self._count, step = _MEMORY * self._count + 1, tokens - self._tokens
        self._tokens += step / self._count
        self._seconds += (seconds - self._seconds) / self._count
        self._variance = _MEMORY * self._variance + step * (tokens - self._tokens)
        self._covariance = _MEMORY * self._covariance + step * (seconds - self._seconds)

    @property
    def _slope(self) -> float:
        usual = self._seconds / (1 / _USUAL + self._tokens)
        return (self._covariance + _DOUBT * usual) / (self._variance + _DOUBT)

    @property
    def of_a_token(self) -> float:
        """As a share of the fixed cost."""
        if not self._seconds:
            return _USUAL
        fixed = self._seconds - self._slope * self._tokens
        return min(max(self._slope / fixed, _LEAST), _MOST) if fixed > 0 else _MOST
