"""Simulated chips that the decoder is told little about. Prints each one's F1 and reads for `adaptive` and `bayes`.

Usage: own_chips.py FEWREAD [NAME...]
"""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

Options = dict[str, object]
TILE: Options = {"tile": "96x128", "weights": "normal:0.3", "noise": "1.5%", "faults": 10}
PAIRS: Options = {"encoding": "pair"}
AGED: Options = {**PAIRS, "cell": "pcm", "age": "1y", "flicker-noise": "true", "adc-bits": 8}
# What the chip is, and then what the controller takes it for.
CHIPS: dict[str, tuple[Options, Options]] = {
    "ideal": ({}, {}),
    "loud": ({"noise": "6%"}, {}),
    "crowded": ({"faults": 120}, {}),
    "forward": ({"forward-only": "true"}, {}),
    "offset-wires": ({"wire-ohms": 0.8, "g-max": "80uS"}, {"wire-ohms": 0}),
    "pair-wires": ({**PAIRS, "wire-ohms": 5, "g-max": "60uS"}, {"wire-ohms": 0}),
    "gains": ({"adc-gain-spread": "12%"}, {}),
    "offsets": ({"adc-offset-spread": "3%"}, {}),
    "curved": ({**PAIRS, "iv-curvature": 0.4}, {"iv-curvature": 0}),
    "gradient": ({**AGED, "scenario": "gradient:2"}, {}),
    "hotspot": ({**AGED, "scenario": "hotspot:2"}, {}),
    "rram": ({**PAIRS, "cell": "rram", "age": "1s"}, {"cell": "ideal"}),
}


def scores(
    fewread: str, name: str, instances: int = 24, threads: int = 2, environment: dict[str, str] | None = None
) -> list[dict[str, str]]:
    """A row of `table` for each method: `adaptive` with its default doubt, and both with at most 24 reads."""
    built, believed = CHIPS[name]
    with tempfile.TemporaryDirectory() as folder:
        belief = Path(folder, "belief.yaml")
        belief.write_text("".join(f"{key}: {value}\n" for key, value in believed.items()))
        flags = [f"--{key}={value}" for key, value in {**TILE, **built}.items()]
        flags += [f"--believed={belief}"] * bool(believed)
        command = [fewread, "table", "--methods=adaptive,bayes", "--reads=24", f"--instances={instances}", *flags]
        done = subprocess.run(
            [*command, f"--threads={threads}", "--format=csv", "--timing"],
            check=True,
            capture_output=True,
            text=True,
            env=os.environ | (environment or {}),
        )
    return list(csv.DictReader(done.stdout.splitlines()))


def main() -> None:
    all_f1 = []
    for name in sys.argv[2:] or CHIPS:
        rows = scores(sys.argv[1], name)
        all_f1 += [float(row["f1"]) for row in rows]
        shown = "{method:>17} F1 {0:.3f}, {1:4.1f} reads, {2:4.0%} undecided, {3:5.1f} ms"
        figures = [
            (float(row["f1"]), float(row["reads"]), float(row["undecided_share"]), 1e3 * float(row["decoder_seconds"]))
            for row in rows
        ]
        print(f"{name:13}", *(shown.format(*own, method=row["method"]) for own, row in zip(figures, rows, strict=True)))
    print(f"mean F1 {mean(all_f1):.3f}")


if __name__ == "__main__":
    main()
