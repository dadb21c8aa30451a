"""Counts how often the bound of a stratified budget covers the escape rate that plain simulation gives.

Usage: escape_bound.py [SEEDS]. The tile is fixed, so a design has one true rate whatever the seed. That rate is taken
from the plain instances of all the seeds that chose the design, and a design with too few is left out.
"""

import sys
from collections import defaultdict

import numpy as np

import fewread

TILE = np.random.default_rng(1).normal(0, 0.3, (32, 32))
LEAST_INSTANCES = 50_000


def main() -> None:
    rows, escapes = [], defaultdict(list)
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 250):
        budget = fewread.budget(weights=TILE, faults=2, noise=0.02, methods="bayes", max_escape=0.02, seed=seed)
        rows.append(budget.rows[0])
        escapes[rows[-1]["design"]].append(budget.instances["escape_rate"])
    pooled = {design: np.concatenate(own) for design, own in escapes.items()}
    rows = [row for row in rows if row["faint_draws"] > 0 and len(pooled[row["design"]]) >= LEAST_INSTANCES]
    truths = np.array([pooled[row["design"]].mean() for row in rows])
    estimates, bounds = (np.array([row[name] for row in rows]) for name in ("escape_rate", "escape_high"))
    print(f"The bound covers the rate in {(bounds >= truths).sum()} of {len(rows)} stratified budgets.")
    print(f"Mean plain rate {truths.mean():.5f}, estimate {estimates.mean():.5f}, bound {bounds.mean():.5f}.")


if __name__ == "__main__":
    main()
