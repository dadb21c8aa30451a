import contextlib
import csv
import math
import os
import re
import subprocess
import xml.etree.ElementTree as ET

import pytest

TILE = ("--tile", 64, "--weights", "normal:0.3")
QUICK = ("budget", *TILE, "--methods", "omp", "--faults", 8)


def binomial_cdf(events, trials, rate):
    return sum(math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k) for k in range(events + 1))


def test_the_default_target_is_an_f1_of_nine_tenths(fewread):
    (row,) = fewread.rows(*QUICK)
    assert list(row)[:5] == ["method", "reads", "f1", "escape_rate", "escape_high"]
    assert (row["target_kind"], row["target"], row["meets_bar"], row["reason"]) == ("target-f1", "0.9", "true", "")
    assert 0.9 <= float(row["f1_low"]) < float(row["f1"])
    assert float(row["reads"]) < float(row["full_readout_reads"]) < float(row["sufficient_reads"])
    assert row["tile_seconds"] == ""


def test_an_escape_budget_has_an_exact_bound_and_holds_on_another_seed(fewread):
    cell = ("--methods", "omp", "--faults", 16, "--noise", "2%")
    (row,) = fewread.rows("budget", *cell, "--max-escape", "10%")
    assert row["meets_bar"] == "true"
    assert float(row["escape_high"]) <= 0.1
    assert float(row["false_alarms_high"]) <= 0.1
    trials = int(row["instances"])
    events = round(trials * float(row["escape_rate"]))
    assert binomial_cdf(events, trials, float(row["escape_high"])) == pytest.approx(1 - float(row["confidence"]))
    assert float(row["worst_tile_escape_rate"]) >= float(row["escape_rate"])
    (again,) = fewread.rows("table", *cell, "--design", row["design"], "--instances", 3000, "--seed", 77)
    assert float(again["escape_rate"]) <= 0.1
    assert float(again["false_alarms"]) <= 0.1


def test_the_smallest_deviation_is_what_the_noise_allows(fewread):
    (row,) = fewread.rows(*QUICK, "--noise", "4%")
    error = 0.04 * math.sqrt(64 / float(row["reads"]))
    # OMP's threshold at 64 x 64 is 4.37 standard errors, and 95% of faults pass it from 1.64 more.
    assert float(row["smallest_deviation"]) == pytest.approx(6.01 * error, rel=0.2)


def test_costs_follow_from_the_reads(fewread):
    chip = ("--tiles", 1000, "--tiles-at-once", 300, "--signed-phases", 2, "--check-interval", "10ms")
    reads = ("--read-time", "100ns", "--transposed-read-time", "300ns", "--read-energy", 2e-9)
    (row,) = fewread.json(*QUICK, *chip, *reads)
    seconds = 2 * (1e-7 * row["reads"] + 2e-7 * row["transposed_reads"])
    assert row["transposed_reads"] > 0
    assert row["tile_seconds"] == pytest.approx(seconds)
    assert row["throughput_lost"] == pytest.approx(4 * seconds / 0.01)
    assert row["chip_joules"] == pytest.approx(1000 * 2 * 2e-9 * row["reads"])
    assert row["full_readout_tile_seconds"] == pytest.approx(64e-7), "one-hot probes take one phase"
    assert row["sufficient_chip_joules"] == pytest.approx(1000 * 2 * 2e-9 * row["sufficient_reads"])
    assert row["chip_false_alarms"] == pytest.approx(1000 * row["false_alarms"])
    text = fewread.ok(*QUICK, *chip, *reads)
    assert all(part in text for part in ("throughput lost", "full-readout", "sufficient condition", "6.4 us"))


def test_tiles_escape_independently(fewread):
    (row,) = fewread.json(*QUICK, "--tiles", 3)
    assert row["chip_escape_rate"] == pytest.approx(1 - (1 - row["escape_rate"]) ** 3)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (("--max-escape", 0.1, "--noise", "15%"), "faint"),
        (("--max-escape", 0.3, "--max-false-alarms", 0.015), "--max-false-alarms"),
    ],
)
def test_a_target_out_of_reach_has_a_reason(fewread, words, reason):
    (row,) = fewread.rows(*QUICK, *words)
    assert row["meets_bar"] == "false"
    assert float(row["reads"]) > 0
    assert reason in row["reason"]


def test_a_test_that_cannot_pass_ends_early_and_one_that_can_does_not(fewread):
    flags = ("budget", *TILE, "--methods", "omp", "--faults", 8, "--max-instances", 96)
    (hopeless,) = fewread.rows(*flags, "--noise", "60%")
    (easy,) = fewread.rows(*flags)
    assert (hopeless["meets_bar"], int(hopeless["instances"])) == ("false", 24)
    assert (easy["meets_bar"], int(easy["instances"])) == ("true", 96)


def test_full_readout_is_offered_where_probing_costs_more(fewread):
    dense = ("--tile", 8, "--weights", "normal:0.3", "--faults", 12, "--noise", "1%")
    text = fewread.ok("budget", "--methods", "omp", *dense, "--max-escape", 0.2, "--max-false-alarms", 1)
    assert "Out of reach" not in text
    assert "Use full readout in place of omp" in text


def test_lists_sweep_and_out_draws_the_curves(fewread, tmp_path):
    sweep = ("budget", *TILE, "--methods", "omp", "--density", "0.2%,0.4%", "--target-f1", "0.7,0.98", "--forward-only")
    rows = fewread.rows(*sweep, "--out", "out")
    assert [(row["faults"], row["target"]) for row in rows] == [(k, f) for k in ("8", "16") for f in ("0.7", "0.98")]
    assert {(row["method"], row["transposed_reads"]) for row in rows} == {("omp-forward", "0")}
    assert float(rows[0]["reads"]) < float(rows[1]["reads"])
    for name in ("reads-against-faults", "reads-against-target", "calibration"):
        assert "omp-forward" in "".join(ET.parse(tmp_path / "out" / f"{name}.svg").getroot().itertext())
    with (tmp_path / "out" / "attempts.csv").open() as file:
        assert {row["method"] for row in csv.DictReader(file)} == {"omp-forward", "full-readout"}
    assert fewread.rows(*sweep, "--threads", 1) == rows


@pytest.mark.parametrize(
    "words",
    [
        ("--density", "1%", "--faults", 4),
        ("--density", 1e-9),
        ("--max-escape", 0.1, "--target-f1", 0.9),
        ("--max-escape", 0),
        ("--target-f1", 1),
        ("--max-false-alarms", 0),
        ("--max-instances", 3),
        ("--transposed-read-time", "1us"),
        ("--check-interval", 0),
        ("--tiles-at-once", 2),
        ("--methods", "wei-roth-line"),
    ],
)
def test_bad_settings_are_refused(fewread, words):
    fewread.refuses("budget", *words, "--out", "out", saying=words[0])


def test_progress_on_a_terminal_runs_once_through_all_stages(fewread):
    ours, theirs = os.openpty()
    with subprocess.Popen([fewread.binary, *map(str, QUICK)], stdout=subprocess.DEVNULL, stderr=theirs):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):  # which ends a terminal's output
            while piece := terminal.read(4096):
                shown += piece
    first = {label: int(share) for label, share in reversed(re.findall(r"([a-z ]+): (\d+)%", shown.decode()))}
    assert first["choosing designs"] == 0
    assert first["evaluating"] < first["sizing faults"] < 100
    assert first["sizing faults"] >= 50
