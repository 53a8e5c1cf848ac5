"""Draws speeds as bars on a logarithmic scale, in SVG."""

import math
from html import escape

from harness import rate

WIDTH, MARGIN, ROW, TOP = 720, 20, 46, 66


def draw(speeds: dict[str, float], hardware: str) -> str:
    """`speeds` are in GB/s."""
    low = math.floor(math.log10(min(speeds.values()) / 2))
    high = math.log10(max(speeds.values()))
    bottom = TOP + ROW * len(speeds)

    def x(power: float) -> float:
        return round(MARGIN + (power - low) / (high - low) * (WIDTH - 2 * MARGIN - 90), 1)

    def text(left: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{left}" y="{y}" {style}>{escape(words)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(MARGIN, 26, "Permutation text written as zstd, a second", 'font-size="16" font-weight="bold"'),
        text(MARGIN, 46, f"{hardware}. Logarithmic scale.", 'fill="#666"'),
    ]
    for power in range(low, math.floor(high) + 1):
        parts.append(f'<path d="M{x(power)} {bottom - 4}v8" stroke="#888"/>')
        parts.append(text(x(power) - 8, bottom + 20, f"{10**power:g} GB/s", 'fill="#666"'))
    for index, (name, speed) in enumerate(sorted(speeds.items(), key=lambda item: item[1])):
        y, end = TOP + ROW * index, x(math.log10(speed))
        colour = "#2a6fb0" if name.startswith("permgen") else "#999"
        parts += [
            text(MARGIN, y + 12, name),
            f'<rect x="{MARGIN}" y="{y + 18}" width="{end - MARGIN:.1f}" height="18" fill="{colour}"/>',
            text(end + 6, y + 32, rate(speed * 1e9), 'font-weight="bold"'),
        ]
    return "\n".join(parts) + "\n</svg>\n"
