#!/usr/bin/env python3
"""Draws docs/performance.svg from the table of docs/performance.md."""

from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
ENGINES = {
    "graphrun": "#1f6fb2",
    "TensorFlow": "#e08a1e",
    "with oneDNN": "#f0c27b",
    "OpenVINO": "#8a8a8a",
    "ONNX Runtime": "#c4c4c4",
}
LEFT, WIDTH, BAR = 250, 400, 11


def read_table() -> dict[str, list[float | None]]:
    """The milliseconds of one run, by model and engine."""
    lines = (DOCS / "performance.md").read_text().splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if line.count(" / ") >= 6]
    return {
        row[0]: [float(cell.split()[0]) if "/" in cell else None for cell in row[1:6]]
        for row in rows
    }


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR - 1}" fill="{colour}"/>'


def main() -> None:
    parts = [text(LEFT, 16, "Speed, as a share of the fastest engine's")]
    for i, (engine, colour) in enumerate(ENGINES.items()):
        parts += [bar(LEFT + 95 * i, 26, BAR, colour), text(LEFT + 95 * i + 15, 35, engine)]
    y = 50
    for model, times in read_table().items():
        parts.append(text(LEFT - 8, y + 2 * BAR + 3, model, "end"))
        fastest = min(filter(None, times))
        for ms, colour in zip(times, ENGINES.values(), strict=True):
            width = WIDTH * fastest / ms if ms else 0
            label = f"{ms:g} ms" if ms else "fails"
            parts += [bar(LEFT, y, width, colour), text(LEFT + width + 4, y + BAR - 2, label)]
            y += BAR
        y += BAR
    size = f'width="{LEFT + WIDTH + 70}" height="{y}"'
    font = 'font-family="sans-serif" font-size="11"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    background = f'<rect {size} fill="white"/>'
    (DOCS / "performance.svg").write_text("\n".join([opening, background, *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
