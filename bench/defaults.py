#!/usr/bin/env python3
"""What `fewread locate` reads and finds with no design given, over the 12 cases of the default table."""

import argparse
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

FAULTS = (1, 4, 16, 64)
NOISES = ("1%", "2%", "4%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "fewread")
    parser.add_argument("--methods", default="omp,bayes,adaptive")
    parser.add_argument("--instances", type=int, default=48)
    args = parser.parse_args()

    def locate(flags: str) -> dict[str, Any]:
        command = [args.binary, "locate", *flags.split(), "--threads=1", "--format=json"]
        return dict(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout))

    print("method,summed_reads,summed_calibration_reads,mean_f1,least_f1,decided_share")
    for method in args.methods.split(","):
        cases = []
        for faults, noise in product(FAULTS, NOISES):
            flags = f"--method {method} --faults {faults} --noise {noise}"
            with ThreadPoolExecutor(2) as pool:
                answers = list(pool.map(locate, (f"{flags} --instance {n}" for n in range(args.instances))))
            figures = [mean(answer[key] for answer in answers) for key in ("reads", "calibration_reads", "f1")]
            cases.append([*figures, mean(answer["status"] in {"clean", "located"} for answer in answers)])
        reads, calibration, f1, decided = zip(*cases, strict=True)
        print(f"{method},{sum(reads):.0f},{sum(calibration):.0f},{mean(f1):.3f},{min(f1):.3f},{mean(decided):.3f}")


if __name__ == "__main__":
    main()
