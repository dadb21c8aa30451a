"""Chips that the decoder is not told about, and their commissioning. The chips are written here in NumPy."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import fewread

SHAPE = (80, 112)
ROWS, COLS = np.meshgrid(np.linspace(0, 1, SHAPE[0]), np.linspace(0, 1, SHAPE[1]), indexing="ij")
FADE = 1 - 0.45 * ROWS * np.sin(2 * COLS)


class Chip:
    """Offset encoding. `wires` scales every conductance, and `drift` only the healthy weights."""

    def __init__(
        self, seed, faults=8, wires=1, drift=1, gain=0, offset=0, cubic=0, clip=np.inf, lost=0, spread=0, unit=1
    ):
        self.rng = rng = np.random.default_rng(seed)
        self.weights = rng.normal(0, 0.3, SHAPE).clip(-1, 1)
        self.weights[0, 0] = 1
        self.cells = self.weights * drift + spread * rng.standard_normal(SHAPE)
        self.gains = {
            "forward": 1 + gain * rng.standard_normal(SHAPE[0]),
            "transposed": 1 + gain * rng.standard_normal(SHAPE[1]),
        }
        self.offsets = {side: offset * rng.standard_normal(len(own)) for side, own in self.gains.items()}
        self.wires, self.cubic, self.clip, self.lost, self.unit, self.reads = wires, cubic, clip, lost, unit, 0
        self.stuck = set()
        self.stick(faults)

    def stick(self, count):
        new = set()
        while len(new) < count:
            cell, rail = tuple(map(int, self.rng.integers(SHAPE))), self.rng.choice([-1, 1])
            if cell not in self.stuck and abs(rail - self.weights[cell]) > 0.5:
                self.cells[cell] = rail
                new.add(cell)
        self.stuck |= new
        return new

    def __call__(self, side, probe):
        self.reads += 1
        matrix = (self.cells + 1) * self.wires - 1
        x = (probe + self.cubic * probe**3) / (1 + self.cubic)
        y = self.rng.normal(matrix @ x if side == "forward" else x @ matrix, 0.01 * np.linalg.norm(x))
        return (
            self.unit
            * (self.gains[side] * y + self.offsets[side]).clip(-self.clip, self.clip)
            * (self.reads != self.lost)
        )


def listed(answer):
    return {(cell["row"], cell["col"]) for cell in answer.cells.rows}


KINDS = {
    "wires": ({"wires": FADE}, "smooth-field"),
    "drift": ({"drift": FADE}, "smooth-field"),
    "gains": ({"gain": 0.12}, "channel-gains"),
    "offsets": ({"offset": 0.5}, "channel-offsets"),
    "clipping": ({"clip": 4.2}, "clipping"),
    "lost": ({"lost": 3}, "bad-read"),
    "all": ({"wires": FADE, "gain": 0.06, "offset": 0.3, "cubic": 0.2, "unit": 2}, "smooth-field"),
}


@pytest.mark.parametrize("method", ["bayes", "adaptive"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_faults_are_found_and_the_error_is_named(kind, method):
    errors, cause = KINDS[kind]
    false = 0
    for seed in range(4):
        chip = Chip(seed, **errors)
        answer = fewread.locate(chip, chip.weights, method=method, max_reads=32 if method == "adaptive" else None)
        assert (answer["status"], chip.stuck - listed(answer)) == ("located", set()), seed
        false += len(listed(answer) - chip.stuck)
        assert cause in answer["causes"]
        assert answer["reads"] == chip.reads <= 32
    assert false <= 1


@pytest.mark.parametrize("method", ["bayes", "adaptive"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_healthy_chip_is_clean_whatever_its_errors(kind, method):
    for seed in range(4):
        chip = Chip(seed, faults=0, **KINDS[kind][0])
        assert fewread.locate(chip, chip.weights, method=method)["status"] == "clean", seed


@pytest.mark.parametrize("method", ["bayes", "adaptive", "omp-tuned"])
def test_nothing_is_learned_of_an_ideal_tile(method):
    for seed in range(20):
        chip = Chip(seed, faults=3 * seed)
        answer = fewread.locate(chip, chip.weights, method=method)
        assert answer["learned"] == {"field": [], "field_scales_stuck_cells": False, "channels": [], "iv_curvature": 0}


def test_what_is_learned_is_the_truth():
    chip = Chip(1, wires=FADE, gain=0.08, offset=0.4, cubic=0.3)
    fewread.locate(chip, chip.weights, design="reads=16 graded", out="check")
    learned = json.loads(Path("check/fault-map.json").read_text())["learned"]
    truth = np.array([FADE[at["row"], at["col"]] for at in learned["field"]])
    # A smooth part of the channels' gains cannot be told from the field.
    assert [at["gain"] for at in learned["field"]] == pytest.approx(truth, abs=0.04)
    assert [at["shift"] for at in learned["field"]] == pytest.approx(truth - 1, abs=0.03)
    assert learned["field_scales_stuck_cells"]
    assert learned["iv_curvature"] == pytest.approx(0.3, abs=0.03)
    for kind, side in (("row", "forward"), ("col", "transposed")):
        own = [channel for channel in learned["channels"] if channel["kind"] == kind]
        assert [channel["gain"] for channel in own] == pytest.approx(chip.gains[side], abs=0.06)
        assert [channel["offset"] for channel in own] == pytest.approx(chip.offsets[side], abs=0.12)
    assert "Change of the weights" in Path("check/chip.svg").read_text()
    assert len(Path("check/channels.csv").read_text().splitlines()) == 1 + sum(SHAPE)

    ideal = Chip(1)
    fewread.locate(ideal, ideal.weights, out="check", overwrite=True)
    assert not [name for name in ("chip.svg", "field.csv", "channels.csv") if Path("check", name).exists()]


def test_drift_leaves_the_rails_where_they_are():
    chip = Chip(2, faults=12, drift=FADE)
    answer = fewread.locate(chip, chip.weights)
    assert not answer["learned"]["field_scales_stuck_cells"]
    assert [cell["rail"] == "high" for cell in answer.cells.rows] == [
        chip.cells[cell] > 0 for cell in sorted(chip.stuck)
    ]


@pytest.mark.parametrize("method", ["omp-tuned", "lasso", "amp"])
def test_the_tuned_rivals_learn_the_chip_too(method):
    chip = Chip(3, wires=FADE, gain=0.05)
    assert listed(fewread.locate(chip, chip.weights, method=method, reads=24, max_faults=8)) == chip.stuck


@pytest.mark.parametrize("forward_only", [False, True])
@pytest.mark.parametrize("method", ["lasso", "amp", "bisection"])
def test_the_rivals_are_exact_at_low_noise(method, forward_only):
    table = fewread.table(
        methods=[method],
        faults=[1, 6],
        noise=[0.002],
        tile=64,
        weights="normal:0.3",
        instances=12,
        forward_only=forward_only,
        design="repeats=1" if method == "bisection" else "reads=16",
    )
    assert min(row["f1"] for row in table.rows) > 0.93


@pytest.mark.parametrize("method", ["bayes", "adaptive"])
def test_a_crowded_tile_is_mapped_where_a_pursuit_maps_it(method):
    [row] = fewread.table(methods=[method], noise=[0.02], tile=64, faults=[128], reads=20, instances=12).rows
    assert row["f1"] > 0.97


ROUGH = {"wires": FADE, "gain": 0.12, "offset": 0.4, "spread": 0.03}


@pytest.mark.parametrize("forward_only", [False, True])
@pytest.mark.parametrize("method", ["bayes", "adaptive"])
def test_a_commissioned_tile_shows_only_what_is_new(method, forward_only):
    chip = Chip(4, faults=20, **ROUGH)
    day_one = fewread.commission(chip, reference=chip.weights, out="day-one", forward_only=forward_only)
    assert (day_one["status"], listed(day_one)) == ("located", chip.stuck)
    assert day_one["reads"] == chip.reads == 4 * SHAPE[1] + 16 + (not forward_only) * (4 * SHAPE[0] + 16)
    assert {"smooth-field", "channel-gains"} <= set(day_one["causes"])
    assert fewread.locate(chip, commissioned="day-one", method=method)["status"] == "clean"

    new = chip.stick(6)
    answer = fewread.locate(chip, commissioned="day-one", method=method, out="monday")
    assert (answer["status"], listed(answer), answer["known_cells"]) == ("located", new, 20)
    assert (answer["commissioning_reads"], answer["whole_tile"]) == (day_one["reads"], True)
    assert answer["reads"] <= 24

    newer = chip.stick(2)
    answer = fewread.locate(chip, commissioned="day-one", known="monday/faults.csv", method=method)
    assert (listed(answer), answer["known_cells"]) == (newer, 26)


def test_a_commissioning_is_kept_and_holds_only_for_its_own_tile():
    chip = Chip(5)
    fewread.commission(chip, reference=chip.weights, out="day-one", amplitude=0.2)
    stored = {path: path.read_bytes() for path in Path("day-one").iterdir()}
    for options, saying in [
        ({"reference": chip.weights / 2}, "other weights"),
        ({"amplitude": 0.5}, "same amplitude"),
        ({"gain": 2}, "--gain 1"),
        ({"previous": "day-one"}, "previous"),
        ({"out": "day-one", "overwrite": True}, "replace"),
        ({"commissioned": "."}, "fewread commission"),
    ]:
        with pytest.raises(fewread.InputError, match=saying):
            fewread.locate(chip, **{"commissioned": "day-one"} | options)
    with pytest.raises(fewread.InputError, match="overwrite"):
        fewread.commission(chip, reference=chip.weights, out="day-one")
    assert stored == {path: path.read_bytes() for path in Path("day-one").iterdir()}
    assert fewread.locate(chip, commissioned="day-one")["status"] == "clean"

    description = json.loads(Path("day-one/run.json").read_text())
    del description["commissioning"]["error"]
    Path("day-one/run.json").write_text(json.dumps(description))
    with pytest.raises(fewread.InputError, match="commissioning/error"):
        fewread.locate(chip, commissioned="day-one")


def test_the_sample_of_a_commissioning_still_serves(root, command):
    shutil.copytree(root / "tests/samples/commissioning-v1", "sample")
    reads = [
        f"--{side}-{end}=sample/later/{side}-{end}.csv" for side in ("forward", "transposed") for end in ("in", "out")
    ]
    answer = json.loads(command("locate", "--commissioned", "sample/day-one", *reads, "--format", "json").stdout)
    new = np.loadtxt("sample/later/truth.csv", delimiter=",", skiprows=1)[3:, :2].astype(int)
    assert [(cell["row"], cell["col"]) for cell in answer["cells"]] == sorted(map(tuple, new))
    assert answer["known_cells"] == 3
    assert command("report", "sample/day-one", "--out", "page").returncode == 0
