#!/usr/bin/env python3
"""Measures processor time and peak memory on one thread, at a usual size and at ten times that or more."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OMP = "table --methods omp --noise 2% --faults 16 --reads 32 --weights normal:0.3"
TABLE = "table --methods omp-tuned,bayes,adaptive --noise 2%"
FLEET = "loop --tile 32x32 --methods oracle --fault-rate 2% --fault-rate-spread 0.4"
# A command and its sizes, in which {folder} is a scratch folder. `wear` reads the fleet of the case before it.
CASES = (
    (OMP + " --instances 1000 --tile {size}", "256", "512", "1024", "2048"),
    (TABLE + " --faults 16 --instances {size}", "240", "2400"),
    (TABLE + " --faults 16 --instances 48 --weights normal:0.3 --tile {size}", "256x256", "810x810"),
    (TABLE + " --instances 48 --faults {size}", "16", "160"),
    ("budget --methods bayes --faults 16 --noise 2% --max-escape {size}", "0.05", "0.005"),
    ("loop --methods adaptive --fault-rate 0.3% --years {size}", "1", "10"),
    ("loop --tiles 48 --methods watch --fault-rate 0.3% --check-interval 1h --years {size}", "0.5", "5"),
    (FLEET + " --tiles {size} --simulated-tiles {size} --out {folder}/{size}", "1000", "10000"),
    ("wear {folder}/{size}/wear-oracle.csv --threshold 20 --validate", "1000", "10000"),
)


def measure(command: list[str]) -> str:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed.")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "fewread")
    parser.add_argument("--data", type=Path, help="the folder with CIFAR-10's .bin files, to measure inference too")
    args = parser.parse_args()
    cases = [*CASES, ("infer --data {data} --images {size}", "1000", "10000")] if args.data else CASES
    with tempfile.TemporaryDirectory() as folder:
        for command, *sizes in cases:
            print(command, flush=True)
            for size in sizes:
                words = [word.format(size=size, folder=folder, data=args.data) for word in command.split()]
                print(f"  {size}: {measure([str(args.binary), *words, '--threads', '1'])}", flush=True)


if __name__ == "__main__":
    main()
