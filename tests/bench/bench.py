"""Measures permgen against its targets: make bench [BENCH='--runs 1 long dict8'].

A wrong output is an error. A missed target is reported, and makes the status 1 unless --quick."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import chart
from harness import Bench, Unavailable
from rows import ROWS


def hardware(bench: Bench) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    card = bench.output("nvidia-smi --query-gpu=name --format=csv,noheader 2>/dev/null || true")
    return f"{bench.output('nproc')} cores of {model[1] if model else 'a CPU'}, {card or 'no GPU'}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"default: all of {', '.join(ROWS)}")
    parser.add_argument("--runs", type=int, default=3, help="to take the median of")
    parser.add_argument("--quick", action="store_true", help="small inputs, to see that it runs")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw; needs the gpu rows")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")

    # The scratch files go beside the build, since /tmp may well be in memory.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=".") as scratch:
        runs = 1 if options.quick else options.runs
        bench = Bench(Path.cwd(), Path(scratch).resolve(), runs, options.quick)
        for name in options.rows or ROWS:
            try:
                ROWS[name](bench)
            except Unavailable as reason:
                bench.note(name, f"skipped: {reason}")
        print(f"\n{hardware(bench)}; medians of {runs}\n\n{bench.table()}")
        if options.chart and bench.speeds:
            options.chart.write_text(chart.draw(bench.speeds, hardware(bench)))
    return int(not options.quick and any(result.met is False for result in bench.results))


if __name__ == "__main__":
    sys.exit(main())
