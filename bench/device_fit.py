"""Fits a device file to half of the cells of each measured RRAM map, and predicts the other half.

FOLDER holds NAME-0s.csv, the targets, and NAME-AGE.csv for each later map. Needs fewread's Python package. Exits with 1
if a mean spread is off by more than 10%, or a mean share of far cells by more than a factor of 1.5.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

import fewread

FAR = 0.25  # of half the targets' range


def predicted(device: Path, targets: np.ndarray, span: tuple[float, float], age: str, seed: int) -> np.ndarray:
    """The departures of simulated devices, eight for each target. The last row sets the tile's scale."""
    middle, half = (span[0] + span[1]) / 2, (span[1] - span[0]) / 2
    weights = np.resize((targets - middle).clip(-half, half), (8 * len(targets) // 256 + 1, 256))
    weights[-1] = half
    return np.asarray(fewread.Tile(weights=weights, device=device, age=age, seed=seed).weights - weights)[:-1]


def compare(target_file: Path, aged_file: Path, halves: int) -> tuple[float, float]:
    """The predicted spread and share of far cells, each over the measured one."""
    targets, aged = (np.loadtxt(file, delimiter=",").ravel() for file in (target_file, aged_file))
    age = aged_file.stem.rsplit("-", 1)[1]
    far = FAR * np.ptp(targets) / 2
    figures = []
    for seed in range(halves):
        known, other = np.array_split(np.random.default_rng(seed).permutation(len(targets)), 2)
        with tempfile.TemporaryDirectory() as folder:
            device = Path(folder, "device.yaml")
            fewread.fit_device({"target": targets[known], "value": aged[known]}, times=age, out=device)
            ours = predicted(device, targets[other], (targets[known].min(), targets[known].max()), age, seed)
        figures.append([(each.std(), np.mean(np.abs(each) > far)) for each in (ours, (aged - targets)[other])])
    (spread, share), (true_spread, true_share) = np.mean(figures, axis=0)
    print(f"{aged_file.stem}: spread {spread:.3f} for {true_spread:.3f}, far share {share:.5f} for {true_share:.5f}")
    return spread / true_spread, share / true_share


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--halves", type=int, default=20)
    args = parser.parse_args()
    ratios = [
        compare(targets, aged, args.halves)
        for targets in sorted(args.folder.glob("*-0s.csv"))
        for aged in sorted(args.folder.glob(targets.name.replace("-0s", "-[1-9]*")))
    ]
    return int(not ratios or not all(abs(spread - 1) <= 0.1 and 1 / 1.5 <= share <= 1.5 for spread, share in ratios))


if __name__ == "__main__":
    sys.exit(main())
