#!/usr/bin/env python3
"""Holds the `coverage` that checks state against the recall that is measured, over simulated tiles.

A condition counts as decided if half of its tiles are. Exits with 1 if the two then differ by more than 0.1.
"""

import argparse
import json
import subprocess
import sys
from itertools import product
from pathlib import Path

AGED = "--cell pcm --age 1y --flicker-noise"
TILES = {
    "offset": "",
    "offset, wide weights": "--weights normal:0.3",
    "offset, forward only": "--forward-only",
    "pair": "--encoding pair",
    "pair, 16% stuck high": "--encoding pair --weights normal:0.3 --stuck-high-share 0.16",
    "aged offset": AGED,
    "aged pair": f"--encoding pair {AGED}",
    "aged pair, 16% stuck high": f"--encoding pair {AGED} --stuck-high-share 0.16",
}
TOLERANCE = 0.1


def pooled_recall(row: dict[str, float]) -> float:
    """For one fault a tile, `recall` counts a tile whose fault is not visible as 1. This takes those out."""
    visible = row["scored_share"] if row["faults"] == 1 else 1
    return (row["recall"] - (1 - visible)) / visible if visible else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "fewread")
    parser.add_argument("--methods", default="omp,bayes,adaptive")
    parser.add_argument("--reads", default="2,4,8,16,32")
    parser.add_argument("--faults", default="1,16,64,400")
    parser.add_argument("--noise", default="1%,2%,4%,10%")
    parser.add_argument("--tiles", default=";".join(TILES), help="names, separated by semicolons")
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    worst = 0.0
    print(f"{'tile':<28}{'conditions':>11}{'decided':>9}{'mean gap':>10}{'largest':>9}")
    for name in args.tiles.split(";"):
        rows = []
        for reads, faults in product(args.reads.split(","), map(int, args.faults.split(","))):
            flags = f"--methods {args.methods} --reads {reads} --faults {faults} --noise {args.noise} {TILES[name]}"
            instances = max(2, 240 // faults, 12 * (faults < 100))
            command = [args.binary, "table", *flags.split(), f"--instances={instances}", f"--seed={args.seed}"]
            printed = subprocess.run([*command, "--format=json"], stdout=subprocess.PIPE, check=True).stdout
            rows += [row | {"limit": reads, "recall_pooled": pooled_recall(row)} for row in json.loads(printed)]
        decided = [row for row in rows if row["undecided_share"] + row["not_sparse_rate"] <= 0.5]
        gaps = [row["coverage"] - row["recall_pooled"] for row in decided]
        largest = max(gaps, key=abs, default=0.0)
        worst = max(worst, abs(largest))
        print(f"{name:<28}{len(rows):>11}{len(decided):>9}{sum(gaps) / max(1, len(gaps)):>+10.3f}{largest:>+9.3f}")
        for row, gap in zip(decided, gaps, strict=True):
            if abs(gap) > TOLERANCE:
                where = f"{row['method']}, {row['limit']} reads, {row['faults']} faults, noise {row['noise']}"
                print(f"  {where}: coverage {row['coverage']:.3f}, recall {row['recall_pooled']:.3f}")
        sys.stdout.flush()
    return int(worst > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
