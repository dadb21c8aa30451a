"""Slices, inputs, channels, wires, lists of faults and presets, through the command."""

import json
import shlex
import sys

import numpy as np
import pytest

SMALL = ("--tile", 64, "--weights", "normal:0.3", "--faults", 4, "--noise", "1%")
TABLE = ("table", *SMALL, "--instances", 24)
PRESETS = ["hermes", "neurram", "isaac"]
CHIPS = {
    "scales": ("--scaling", "output"),
    "summed": ("--slices", 2, "--cell-bits", 3, "--encoding", "pair"),
    "separate": ("--slices", 3, "--cell-bits", 2, "--slice-outputs", "separate", "--visible", 0.02),
    "unsigned": ("--inputs", "unsigned", "--inputs-at-once", 16, "--adc-bits", 8),
    "bit-serial": ("--inputs", "bit-serial", "--outputs-per-adc", 4),
    "curved": ("--iv-curvature", 0.5),
    "wires": ("--wire-ohms", 4, "--output-wire-ohms", 2),
    "pair-wires": ("--wire-ohms", 10, "--encoding", "pair", "--devices-per-cell", 2, "--visible", 0.2),
    "stuck-outside": ("--g-min", "133uS", "--g-max", "233uS", "--g-stuck-off", "10uS", "--g-stuck-on", "0.5mS"),
    "channels": ("--adc-gain-spread", "5%", "--adc-offset-spread", "5%", "--baseline", "commissioned"),
    "rram": ("--cell", "rram", "--age", "30d", "--baseline", "commissioned", "--commission-age", "2d"),
    "everything": (
        *("--cell", "pcm", "--slices", 2, "--cell-bits", 2, "--slice-outputs", "separate", "--wire-ohms", 2),
        *("--inputs", "unsigned", "--adc-offset-spread", "2%", "--scaling", "output", "--baseline", "commissioned"),
    ),
}


@pytest.mark.parametrize("chip", CHIPS)
def test_faults_are_found_on_each_kind_of_chip(fewread, chip):
    for row in fewread.rows(*TABLE, *CHIPS[chip], "--methods", "bayes,adaptive", "--reads", 24):
        assert float(row["f1"]) > 0.9, row["method"]
        assert float(row["undecided_share"]) < 0.2, row["method"]


@pytest.mark.parametrize("chip", CHIPS)
def test_a_loop_repairs_each_kind_of_chip(fewread, chip):
    life = ("loop", "--tiles", 6, "--tile", 64, "--weights", "normal:0.3", "--noise", "1%", "--waves", "0.1%,0.1%")
    rows = fewread.rows(*life, *CHIPS[chip], "--methods", "bayes", "--initial-density", "0.1%", "--spares", 6)
    assert float(rows[0]["recall"]) > 0.75
    # Faults that wait for a spare are known, and are not found again.
    assert float(rows[1]["fallback_reads"]) == 0
    assert float(rows[1]["false_remaps"]) <= 0.2
    assert float(rows[1]["phases"]) >= float(rows[1]["reads"])


@pytest.mark.parametrize(
    ("flags", "dense", "one_hot"),
    [
        ((), 1, 1),
        (("--inputs", "unsigned"), 2, 1),
        (("--inputs", "unsigned", "--signed-phases", 4), 4, 1),
        (("--inputs", "bit-serial", "--signed-phases", 1), 1, 1),
        (("--inputs-at-once", 16), 4, 1),
        (("--inputs-at-once", 32, "--inputs", "bit-serial", "--outputs-per-adc", 8), 32, 8),
        (("--outputs-per-adc", 8, "--sample-and-hold"), 1, 1),
    ],
)
def test_phases_count_what_the_array_does(fewread, flags, dense, one_hot):
    (probes,) = fewread.rows(*TABLE, *flags, "--methods", "omp", "--reads", 10)
    assert (float(probes["reads"]), float(probes["phases"])) == (10, 10 * dense)
    (full,) = fewread.rows(*TABLE, *flags, "--methods", "full-readout", "--design", "one-hot")
    assert (float(full["reads"]), float(full["phases"])) == (64, 64 * one_hot)


def test_a_budget_minimises_phases_and_says_where_few_reads_lose(fewread):
    budget = ("budget", *SMALL, "--forward-only", "--target-f1", 0.8, "--max-instances", 96, "--read-time", "1us")
    tuned, plain = fewread.rows(*budget, "--methods", "omp-tuned,omp", "--inputs-at-once", 16, "--inputs", "unsigned")
    assert tuned["design"].endswith("phased")
    assert float(tuned["reads"]) == float(tuned["phases"]) < 64 < float(plain["phases"])
    assert float(plain["reads"]) < 64
    assert (tuned["use_full_readout"], plain["use_full_readout"]) == ("false", "true")
    assert float(plain["tile_seconds"]) == pytest.approx(1e-6 * float(plain["phases"]))


def test_separate_slices_show_faults_that_their_sum_hides(fewread):
    sliced = (*TABLE, "--slices", 4, "--cell-bits", 2, "--visible", 0.005, "--methods", "bayes", "--reads", 12)
    summed, separate = fewread.rows(*sliced, "--slice-outputs", "summed,separate")
    assert summed["scored_share"] == separate["scored_share"]
    assert float(summed["recall"]) < 0.7 < 0.95 < float(separate["recall"])


def test_wires_that_hide_faults_do_not_make_them_invisible(fewread):
    none, heavy = fewread.rows(*TABLE, "--methods", "bayes", "--reads", 8, "--wire-ohms", "0,300")
    assert none["scored_share"] == heavy["scored_share"]
    assert float(heavy["recall"]) < 0.5
    assert float(heavy["undecided_share"]) == 1


def test_rates_for_each_device_bring_more_faults(fewread):
    life = ("loop", "--tiles", 4, "--tile", 100, "--weights", "normal:0.3", "--waves", "1%", "--methods", "none")
    cell, device = fewread.rows(*life, "--encoding", "pair", "--devices-per-cell", 2, "--rates-per", "cell,device")
    arrived = [float(row["new_faults"]) / float(row["scored_share"]) for row in (cell, device)]
    assert arrived == [pytest.approx(100), pytest.approx(1e4 * (1 - 0.99**4), abs=1)]


def test_a_list_of_faults_and_a_measured_map_serve_a_study(fewread, tmp_path):
    rng = np.random.default_rng(1)
    weights = rng.uniform(-0.5, 0.5, (48, 64))
    weights[0, 0] = 1
    measured = weights + 0.01 * rng.standard_normal(weights.shape)
    np.save(tmp_path / "w.npy", weights)
    np.save(tmp_path / "m.npy", measured)
    (tmp_path / "f.csv").write_text("Row;Col;Rail\n3;40;on\n47;2;Low\n")
    chip = ("--weights", "w.npy", "--measured", "m.npy", "--fault-list", "f.csv")
    truth = fewread.answer("locate", *chip)["truth"]
    assert [(fault["row"], fault["col"], fault["found"]) for fault in truth] == [(3, 40, True), (47, 2, True)]
    assert [fault["deviation"] for fault in truth] == pytest.approx([1 - measured[3, 40], -1 - measured[47, 2]])
    (row,) = fewread.rows("table", *chip, "--methods", "bayes", "--noise", "1%", "--reads", 8, "--instances", 8)
    assert (row["faults"], float(row["f1"])) == ("2", 1)
    fewread.refuses("locate", *chip, "--faults", 3, saying="more than the 2 in f.csv")
    fewread.refuses("locate", "--fault-list", "f.csv", "--tile", 32, saying="row 3, col 40 is not on a tile")
    (tmp_path / "f.csv").write_text("row,col,rail\n3,4,SA0\n")
    fewread.refuses("locate", *chip, saying=["f.csv:2", "high or on"])


def test_your_own_tile_with_a_scale_for_each_output(fewread, repository, tmp_path):
    rng = np.random.default_rng(2)
    weights = rng.uniform(-1, 1, (32, 48)) * np.geomspace(1, 0.02, 32)[:, None]
    largest = abs(weights).max(1)
    tile = weights.copy()
    col = abs(weights[31]).argmin()
    tile[31, col] = largest[31]  # a whole rail of this output, and 0.02 of the tile's
    np.save(tmp_path / "w.npy", weights)
    np.save(tmp_path / "in.npy", probes := rng.choice([-1.0, 1.0], (12, 48)))
    np.save(tmp_path / "out.npy", probes @ tile.T + 0.05 * largest * rng.standard_normal((12, 32)))
    own = ("locate", "--reference", "w.npy", "--scaling", "output")
    (cell,) = fewread.answer(*own, "--forward-in", "in.npy", "--forward-out", "out.npy")["cells"]
    assert (cell["row"], cell["col"]) == (31, col)
    assert cell["deviation"] == pytest.approx(tile[31, col] - weights[31, col], rel=0.05)
    assert cell["share"] == pytest.approx(1, abs=0.1)
    script = shlex.join([sys.executable, str(repository / "examples" / "instrument.py"), "w.npy"])
    assert fewread.answer(*own, "--hardware", script, "--reads", 8)["method"] == "bayes-forward"


def test_drift_is_corrected_under_a_scale_for_each_output(fewread):
    study = ("drift", "--scenarios", "iid", "--ages", "1y", "--methods", "programmed,none,global-gain,m4-full")
    rows = fewread.rows(*study, "--scaling", "tile,output", "--inputs", "unsigned")
    errors = {(row["scaling"], row["method"]): float(row["weight_error"]) for row in rows}
    assert errors["output", "programmed"] < 0.8 * errors["tile", "programmed"]
    for method in ("global-gain", "m4-full"):
        assert errors["output", method] < min(0.6 * errors["output", "none"], errors["tile", method])
    assert all(float(row["phases_per_tile"]) >= float(row["reads_per_tile"]) for row in rows)


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        (("--slices", 4), "Add --cell-bits"),
        (("--slices", 8, "--cell-bits", 4), "limit of 24 bits"),
        (("--cell-bits", 1), "cannot hold 0 and both signs"),
        (("--slice-outputs", "separate"), "with one slice"),
        (("--wire-ohms", 1, "--ir-drop", 1), "approximates the wires"),
        (("--wire-ohms", 1, "--low-rail=-2"), "negative conductance"),
        (("--wire-ohms", 1, "--devices-per-cell", 2, "--device-weights", "binary"), "count equally"),
        (("--g-max", "50uS"), "without --wire-ohms"),
        (("--g-max", "1e-4"), "from 0.01 to"),
        (("--cell", "rram", "--g-min", "50uS"), "must be below the highest, 40 uS"),
        (("--cell", "rram", "--flicker-noise"), "no 1/f noise"),
        (("--cell", "table"), "fit-device makes one"),
        (("--inputs", "bit-serial", "--iv-curvature", 0.1), "have one level"),
        (("--sample-and-hold",), "an ADC for each output"),
        (("--high-rail", 2, "--g-stuck-on", "1mS"), "also sets that rail"),
        (("--cell", "rram", "--baseline", "commissioned", "--commission-age", "1d"), "would come after the check"),
        (("--chip", "hermse"), "Did you mean 'hermes'?"),
    ],
)
def test_a_combination_without_meaning_is_refused(fewread, flags, saying):
    fewread.refuses(*TABLE, *flags, saying=saying)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_serves_each_verb_and_its_copy_is_the_same(fewread, preset):
    fewread.ok("chip", preset, "--out", "mine.yaml")
    fewread.refuses("chip", preset, "--out", "mine.yaml", saying="exists")
    table = ("table", "--methods", "bayes", "--faults", 4, "--reads", 12, "--instances", 4, "--tile", 64)
    assert fewread.rows(*table, "--chip", preset) == fewread.rows(*table, "--chip", "mine.yaml")
    assert fewread.answer("locate", "--chip", preset, "--faults", 4, "--tile", 64, "--out", "check")["phases"] > 0
    assert fewread.rows("loop", "--chip", preset, "--tile", 32, "--simulated-tiles", 2, "--methods", "bayes")
    assert fewread.rows("drift", "--chip", preset, "--scenarios", "iid", "--ages", "1d", "--methods", "global-gain")
    screened = fewread("screen", "tile", "--chip", preset, "--tile", 64).stdout
    assert "Verdict" in screened
    assert "FAIL" not in screened


def test_a_figure_keeps_its_source_only_while_it_is_unchanged(fewread, tmp_path):
    assert [row["preset"] for row in fewread.rows("chip")] == PRESETS
    fewread.ok("chip", "hermes", "--out", "mine.yaml")
    mine = tmp_path / "mine.yaml"
    mine.write_text(mine.read_text().replace("\nadc-bits: 8", "\nadc-bits: 6"))
    rows = {row["key"]: (row["value"], row["source"]) for row in fewread.rows("chip", "mine.yaml", "--tiles", 9)}
    assert rows["read-time"] == ("133ns", "Le Gallo et al. 2023")
    assert rows["adc-bits"] == ("6", "assumed: changed from 8")
    assert rows["noise"] == ("0.01", "assumed")
    assert rows["tiles"] == ("9", "given as a flag")
    assert rows["inputs"] == ("signed", "assumed: the default")
    mine.write_text("")
    fewread.refuses("chip", "mine.yaml", saying="the file is empty")
    mine.write_text("{}")
    fewread.ok("locate", "--faults", 1, "--believed", "mine.yaml")


def test_a_claim_that_sweeps_chip_files_gives_each_its_own_values(fewread, tmp_path):
    (tmp_path / "a.yaml").write_text("inputs: unsigned\n")
    (tmp_path / "b.yaml").write_text("inputs-at-once: 8\n")
    study = {"kind": "table", "chip": ["a.yaml", "b.yaml"], "methods": ["omp"], "reads": 16, "tile": 32}
    study |= {"faults": [2], "noise": ["1%"], "instances": 240, "weights": "normal:0.3"}
    clause = {"id": "p", "role": "pass", "metric": "phases", "aggregate": "min", "compare": ">=", "threshold": 32}
    (tmp_path / "c.yaml").write_text(json.dumps({"id": "c", "claim": "Phases.", "study": study, "clauses": [clause]}))
    fewread.ok("register", "c.yaml")
    run = fewread.json("run", "c.yaml")
    assert (run["verdict"], run["clauses"][0]["value"]) == ("PASS", 32)
