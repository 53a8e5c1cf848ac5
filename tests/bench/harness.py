"""Runs and times commands, and collects the results."""

import os
import re
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path


class Unavailable(Exception):
    """This machine lacks something that a row needs."""


@dataclass
class Timing:
    seconds: float
    peak_bytes: int


@dataclass
class Result:
    name: str
    measured: str
    target: str = ""
    met: bool | None = None


def shell(command: str) -> str:
    return f"sh -c '{command}'"


def rate(bytes_a_second: float) -> str:
    if bytes_a_second >= 1e12:
        return f"{bytes_a_second / 1e12:.2f} TB/s"
    return f"{bytes_a_second / 1e9:.3g} GB/s"


@dataclass
class Bench:
    """Commands are bash, and run in `scratch` with the built programs on PATH."""

    build: Path
    scratch: Path
    runs: int
    quick: bool
    results: list[Result] = field(default_factory=list)
    speeds: dict[str, float] = field(default_factory=dict)  # for the chart

    def start(self, command: str) -> "subprocess.Popen[str]":
        path = f"{self.build}:{self.build / 'tests'}:{os.environ['PATH']}"
        return subprocess.Popen(
            ["bash", "-o", "pipefail", "-ec", command],
            cwd=self.scratch,
            env={**os.environ, "PATH": path, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )

    def output(self, command: str) -> str:
        process = self.start(command)
        text = process.communicate()[0]
        if process.returncode:
            raise RuntimeError(f"failed: {command}")
        return text.strip()

    def works(self, command: str) -> bool:
        return self.output(f"{{ {command}; }} >/dev/null 2>&1 && echo yes || true") == "yes"

    def need(self, program: str) -> None:
        if not self.works(f"command -v {program}"):
            raise Unavailable(f"{program} is not installed")

    def need_gpu(self) -> None:
        if not self.works("permgen --backend=cuda -w ab"):
            raise Unavailable("no GPU")

    def time_once(self, command: str) -> Timing:
        """Timed inside the shell's child, so that neither Python nor bash counts."""
        # Freeing the last run's file is not this run's work.
        for name in re.findall(r"(?:-o |of=)([\w{}]+\.\w+)", command):
            self.output(f"rm -f {name.replace('{n}', '[0-9]*')} && sync -f .")
        seconds, peak = self.output(f"stopwatch {command}").split()
        return Timing(float(seconds), int(peak))

    def time(self, *commands: str, runs: int = 0) -> list[Timing]:
        """Medians. The commands take turns, so that a busy spell hits them all alike."""
        rounds = [[self.time_once(c) for c in commands] for _ in range(runs or self.runs)]
        return [
            Timing(statistics.median(t.seconds for t in each), max(t.peak_bytes for t in each))
            for each in zip(*rounds, strict=True)
        ]

    def time_ratio(self, first: str, second: str, runs: int = 0) -> float:
        """The median of the ratios of runs in pairs, which is steadier for short ones than a ratio of medians."""
        return statistics.median(
            self.time_once(first).seconds / self.time_once(second).seconds for _ in range(runs or self.runs)
        )

    def size(self, name: str) -> int:
        return (self.scratch / name).stat().st_size

    def record(self, result: Result) -> None:
        self.results.append(result)
        print(f"{time.strftime('%T')} {result.name}: {result.measured}", flush=True)

    def note(self, name: str, measured: str) -> None:
        self.record(Result(name, measured))

    def at_least(self, name: str, value: float, target: float, unit: str, detail: str = "") -> None:
        measured = f"{value:.4g}{unit}" + (f" ({detail})" if detail else "")
        self.record(Result(name, measured, f">= {target:.4g}{unit}", value >= target))

    def at_most(self, name: str, value: float, target: float, unit: str, detail: str = "") -> None:
        measured = f"{value:.4g}{unit}" + (f" ({detail})" if detail else "")
        self.record(Result(name, measured, f"<= {target:.4g}{unit}", value <= target))

    def table(self) -> str:
        rows = [("row", "measured", "target", "")] + [
            (r.name, r.measured, r.target, {True: "met", False: "MISSED", None: ""}[r.met])
            for r in self.results
        ]
        widths = [max(len(row[i]) for row in rows) for i in range(4)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
