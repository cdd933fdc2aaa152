"""Draws docs/speed.svg from the first table in docs/performance.md."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
LEFT, UNIT, ROW = 230, 190, 26

if __name__ == "__main__":
    rows = re.findall(r"(?m)^\| ([^|]+) \| (\d\.\d\d) \|", (DOCS / "performance.md").read_text())
    height, parts = 60 + ROW * len(rows), []
    for at, (job, share) in enumerate(rows):
        y, width, colour = 44 + at * ROW, round(float(share) * UNIT), "#1b7444" if float(share) < 1 else "#b8322a"
        parts += (
            f'<text x="{LEFT - 10}" y="{y + 13}" text-anchor="end">{job}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{width}" height="17" rx="2" fill="{colour}"/>',
            f'<text x="{max(LEFT + width, LEFT + UNIT * (float(share) > 0.75)) + 6}" y="{y + 13}">{share}</text>',
        )
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}"',
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" rx="8" fill="#fff"/>',
        f'<text x="{LEFT}" y="26" font-weight="bold">unrot\'s time as a share of lychee\'s (the dotted line)</text>',
        *parts,
        f'<path d="M{LEFT + UNIT} 36V{height - 14}" stroke="#626a75" stroke-dasharray="3"/>',
        "</svg>\n",
    ]
    (DOCS / "speed.svg").write_text("\n".join(lines))
