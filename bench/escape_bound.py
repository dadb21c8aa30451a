"""Counts how often the bound of a stratified budget covers the escape rate that plain simulation gives.

Usage: escape_bound.py [SEEDS]. The tiles are fixed, so that a design has one true rate whatever the seed.
"""

import functools
import sys

import numpy as np

import fewread

TILE = np.random.default_rng(1).normal(0, 0.3, (32, 32))
PLAIN_INSTANCES = 200_000


@functools.cache
def true_rate(design: str) -> float:
    plain = fewread.table(
        weights=TILE, faults=2, noise=0.02, methods="bayes", design=design, instances=PLAIN_INSTANCES, seed=10**6
    )
    return float(plain["escape_rate"][0])


def main() -> None:
    rows = [
        fewread.budget(weights=TILE, faults=2, noise=0.02, methods="bayes", max_escape=0.02, seed=seed).rows[0]
        for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
    ]
    truths = np.array([true_rate(row["design"]) for row in rows])
    estimates, bounds, draws = (
        np.array([row[name] for row in rows]) for name in ("escape_rate", "escape_high", "faint_draws")
    )
    print(f"{len(rows)} budgets, {(draws > 0).sum()} stratified; the bound covers {(bounds >= truths).sum()}")
    print(f"mean true rate {truths.mean():.5f}, estimate {estimates.mean():.5f}, bound {bounds.mean():.5f}")


if __name__ == "__main__":
    main()
