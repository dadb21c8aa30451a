#!/usr/bin/env python3
"""Measures `screen tile` on simulated tiles: false alarms at two rates, power on one fault, and the self-test."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

AGED = "--cell pcm --age 1y --baseline drift-model"
TILES = {
    "ideal": "",
    "aged": AGED,
    "aged-pairs": f"{AGED} --encoding pair --dac-bits 8 --adc-bits 8 --forward-only",
}


def screen(binary: Path, flags: str) -> tuple[str, dict[str, float]]:
    """The verdict and the measurements."""
    with tempfile.NamedTemporaryFile("r") as stream:
        command = [str(binary), "screen", "tile", *flags.split(), "--threads", "1", "--out", stream.name]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        artifacts = [json.loads(line).get("testStepArtifact", {}) for line in stream]
    (verdict,) = (artifact["diagnosis"]["verdict"] for artifact in artifacts if "diagnosis" in artifact)
    bodies = [artifact["measurement"] for artifact in artifacts if "measurement" in artifact]
    return verdict, {body["name"]: body["value"] for body in bodies}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "fewread")
    parser.add_argument("--tiles", nargs="+", choices=TILES, default=list(TILES))
    parser.add_argument("--healthy", type=int, default=1000, help="tiles at each false-alarm rate")
    parser.add_argument("--faulty", type=int, default=200, help="tiles with one fault, and self-tests")
    args = parser.parse_args()

    def lot(kind: str, count: int, flags: str) -> list[tuple[str, dict[str, float]]]:
        return [screen(args.binary, f"{TILES[kind]} {flags} --instance {n} --seed {n + 1}") for n in range(count)]

    for kind in args.tiles:
        for rate in (0.001, 0.05):
            runs = lot(kind, args.healthy, f"--false-alarm-rate {rate}")
            undecided = sum(verdict == "undecided" for verdict, _ in runs)
            alarms = sum(verdict != "no-stuck-cells" for verdict, _ in runs) - undecided
            keys = ("reads", "detectable_deviation", "detectable_share")
            medians = (f"{key}={statistics.median(run[key] for _, run in runs):.3g}" for key in keys)
            counts = f"of {len(runs)} healthy tiles, {alarms} fail at {rate} and {undecided} are undecided"
            print(f"{kind}: {counts}; medians", *medians, flush=True)
        # Any visible fault may be drawn where the screen claims none, so this one is --faults and not --inject.
        found = sum(run.get("stuck_cells") == 1 for _, run in lot(kind, args.faulty, "--faults 1"))
        passed = sum(verdict == "injection-self-test-pass" for verdict, _ in lot(kind, args.faulty, "--inject 5"))
        print(
            f"{kind}: of {args.faulty} tiles, {found} show their one fault, and {passed} pass the self-test", flush=True
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
