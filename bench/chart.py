#!/usr/bin/env python3
"""Draws a report of gantry-bench-kernels as an SVG: bench/chart.py report.json > chart.svg

A bar is the first device's speed against another's on one kernel: the geometric mean of its cases.
"""

import argparse
import json
import math
import statistics
from html import escape
from pathlib import Path

Speeds = dict[str, dict[str, float]]  # By kernel, then by rival.

WIDTH, LEFT, RIGHT, TOP = 760, 170, 56, 78
BAR, GAP = 11, 7
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"]


def read_speeds(rows: dict[str, list[float | None]], rivals: list[str]) -> Speeds:
    """A row holds a time for each device, then a ratio for each rival."""
    ratios: dict[str, dict[str, list[float]]] = {}
    for case, figures in rows.items():
        for rival, ratio in zip(rivals, figures[1 + len(rivals) :]):
            if ratio is not None:
                ratios.setdefault(case.split()[0], {}).setdefault(rival, []).append(ratio)
    return {
        kernel: {rival: statistics.geometric_mean(values) for rival, values in by_rival.items()}
        for kernel, by_rival in ratios.items()
    }


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(title: str, rivals: list[str], speeds: Speeds) -> str:
    """Bars start at 1x, on a logarithmic axis, with the kernels of least advantage last."""
    powers = [math.log2(speed) for by_rival in speeds.values() for speed in by_rival.values()]
    low, high = math.floor(min(0, *powers)), math.ceil(max(1, *powers))
    pitch = BAR * len(rivals) + GAP
    height = TOP + pitch * len(speeds) + GAP
    colours = {rival: COLOURS[i % len(COLOURS)] for i, rival in enumerate(rivals)}

    def x_of(speed: float) -> float:
        return LEFT + (math.log2(speed) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    parts = [box(0, 0, WIDTH, height, "white"), text(12, 22, title, size=15)]
    for i, rival in enumerate(rivals):
        x = LEFT + i * (WIDTH - LEFT) / len(rivals)
        parts += [box(x, 35, BAR, BAR, colours[rival]), text(x + 16, 45, f"against {rival}")]
    for tick in (2.0**power for power in range(low, high + 1)):
        parts.append(box(x_of(tick), TOP - 6, 1, height - TOP, "#444" if tick == 1 else "#ddd"))
        parts.append(text(x_of(tick), TOP - 10, f"{tick:g}x", "middle"))
    for row, kernel in enumerate(sorted(speeds, key=lambda name: -min(speeds[name].values()))):
        top = TOP + row * pitch
        parts.append(text(LEFT - 10, top + (pitch - GAP) / 2 + 4, kernel, "end"))
        for rival, speed in speeds[kernel].items():
            y = top + BAR * rivals.index(rival)
            start, end = sorted([x_of(1), x_of(speed)])
            parts.append(box(start, y, end - start, BAR - 1, colours[rival]))
            parts.append(text(end + 4, y + BAR - 2, f"{speed:.3g}", size=10))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}"'
    return "\n".join([f'{opening} width="{WIDTH}" font-family="sans-serif">', *parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="a file written with --json")
    path: Path = parser.parse_args().report
    try:
        report = json.loads(path.read_text(encoding="utf-8"))
        first, *rivals = report["devices"]
        speeds = read_speeds(report["tables"]["kernels"]["rows"], rivals)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"{path} is not a report with a table of kernels: {error}")
    if not speeds:
        parser.error(f"{path} has no kernel that ran on two devices")
    print(draw(f"Speed of {report['devices'][first]['name']} ({first})", rivals, speeds))


if __name__ == "__main__":
    main()
