"""Draw the faults at each threshold as an SVG line chart."""

from collections.abc import Mapping

from fsm_call.batch.evaluate.scoring import Share

_COLOURS = ("#c0392b", "#e08e0b", "#2471a3")
_LEFT, _TOP, _WIDTH, _HEIGHT = 50, 40, 500, 260


def plot(table: Mapping[float, Mapping[str, Share]]) -> str:
    def point(threshold: float, share: float) -> tuple[float, float]:
        return round(_LEFT + _WIDTH * threshold, 1), round(_TOP + _HEIGHT * (1 - share), 1)

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x, y = point(tick, tick)
        parts += [
            f'<path d="M{_LEFT} {y}h{_WIDTH}M{x} {_TOP}v{_HEIGHT}" stroke="#ddd"/>',
            f'<text x="{_LEFT - 6}" y="{y + 4}" text-anchor="end">{tick:.0%}</text>',
            f'<text x="{x}" y="{_TOP + _HEIGHT + 18}" text-anchor="middle">{tick}</text>',
        ]
    parts.append(f'<text x="300" y="{_TOP + _HEIGHT + 38}" text-anchor="middle">least confidence to run a call</text>')
    names = [name for name, share in next(iter(table.values())).items() if share.of]
    for place, (name, colour) in enumerate(zip(names, _COLOURS, strict=False)):
        points = (point(threshold, row[name].right / row[name].of) for threshold, row in table.items())
        line = " ".join(f"{x},{y}" for x, y in points)
        parts += [
            f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>',
            f'<text x="{_LEFT + 160 * place}" y="22" fill="{colour}">{name}</text>',
        ]
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 580 350" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])
