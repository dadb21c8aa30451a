"""A budget or a count of spares keeps its promise, or is not given."""

import shlex

import numpy as np
import pytest
from scipy import stats

LIFE = "loop --years 5 --max-exhaustion 1%"


def last_rows(rows):
    return [row for row in rows if row["wave"] == rows[-1]["wave"]]


@pytest.mark.parametrize("spread", [0, 0.4, 1])
def test_spares_meet_the_stated_risk(fewread, spread):
    flags = f"{LIFE} --tile 64 --tiles 4000 --fault-rate 0.3% --check-interval 5y --methods oracle --visible 1e-6"
    mean = 64 * 64 * 0.003 * 5
    law = stats.nbinom(spread**-2, 1 / (1 + mean * spread**2)) if spread else stats.poisson(mean)
    exact = law.isf(1 - 0.99 ** (1 / 4000))
    sized = [
        fewread.json(*flags.split(), "--fault-rate-spread", spread, "--seed", seed)[0]["spares_needed"]
        for seed in range(1, 21)
    ]
    assert min(sized) >= exact
    assert np.median(sized) <= 1.5 * exact


def test_unlimited_spares_outnumber_the_lines(fewread):
    flags = f"{LIFE} --tiles 64 --simulated-tiles 12 --fault-rate 0.02% --check-interval 1y --methods oracle"
    (row,) = last_rows(fewread.json(*flags.split(), "--spare-kind", "rows", "--initial-density", "1%"))
    # 655 faults touch 236 of 256 rows on day one, and 65 later ones take a row each, but for a few that share one.
    assert row["spares_used"] == pytest.approx(300, abs=10)
    assert (row["exhausted_share"], row["faults_left"]) == (0, 0)
    assert 335 < row["spares_needed"] < 450


def test_spare_lines_have_one_unit(fewread):
    flags = f"{LIFE} --tile 64 --tiles 64 --fault-rate 0.2% --check-interval 1y --methods oracle --spare-kind lines"
    (row,) = last_rows(fewread.json(*flags.split()))
    assert row["spares_used"] + row["spares_left"] == pytest.approx(row["spares_needed"])
    assert row["spares_used"] == pytest.approx(64 * 64 * 0.002 * 5 / 2, rel=0.15)
    assert "spares (rows, and as many columns)" in fewread.ok(*flags.split())


def test_a_policy_that_leaves_its_faults_gets_no_size(fewread):
    flags = f"{LIFE} --tiles 64 --simulated-tiles 6 --encoding pair --devices-per-cell 2 --forward-only --tile 128"
    flags += " --fault-rate 0.08% --check-interval 1y --methods bayes --reads 2,24"
    weak, strong = last_rows(fewread.json(*flags.split()))
    assert (weak["spares_needed"], weak["undecided_share"], weak["fallback_reads"]) == (None, 1, 0)
    assert strong["spares_needed"] > strong["spares_used"] > 20
    assert "No spares are sized for bayes-forward with 2 reads" in fewread.ok(*flags.split())


@pytest.mark.parametrize("verb", ["budget --faults 64", "loop --tiles 8 --max-exhaustion 1%"])
def test_faults_that_cannot_be_seen_size_nothing(fewread, verb):
    flags = f"{verb} --tile 128 --encoding pair --devices-per-cell 16 --methods bayes"
    fewread.refuses(*flags.split(), saying=["--visible", "no fault would be visible"])


@pytest.mark.parametrize(
    "verb", ["table --faults 16 --noise 1% --instances 48", "budget", "loop --tiles 24 --waves 3%"]
)
def test_every_study_gives_the_share_that_it_scored(fewread, verb):
    (row,) = fewread.json(
        *verb.split(), "--tile", 32, "--weights", "normal:0.3", "--encoding", "pair", "--methods", "omp"
    )
    # Both devices can stick on, and one of them off, which is visible where the weight is not small.
    assert row["scored_share"] == pytest.approx(0.5 + 0.25 * 0.74, abs=0.06)
    assert 0 <= row["undecided_share"] <= 1


def test_a_budget_serves_every_age_up_to_the_one_given(fewread):
    flags = "budget --tile 64 --faults 8 --methods bayes --cell pcm --encoding pair --visible 0.25 --age 1y"
    (worst,), (oldest,) = fewread.json(*flags.split()), fewread.json(*flags.split(), "--one-age")
    assert (worst["meets_bar"], oldest["meets_bar"]) == (True, True)
    assert worst["reads"] > 1.2 * oldest["reads"]
    assert worst["age_seconds"] < oldest["age_seconds"]


def test_a_budget_gives_the_command_for_its_probes(fewread, tmp_path):
    flags = ("--tile", 64, "--faults", 4, "--forward-only")
    (row,) = fewread.json("budget", "--methods", "bayes", *flags)
    assert row["undecided_share"] <= 0.05
    fewread.ok(*shlex.split(row["command"])[1:])
    fewread("locate", *flags, "--design", row["design"], "--out", "sized")
    # The codewords are dealt to the lines at random, with random signs.
    made, sized = (
        np.sort(abs(np.loadtxt(tmp_path / f"{at}/forward-in.csv", delimiter=","))) for at in ("DIR", "sized")
    )
    assert made == pytest.approx(sized)


def test_a_budget_recommends_no_design_that_is_often_undecided(fewread):
    (row,) = fewread.json(
        "budget", "--tile", 64, "--methods", "bayes", "--faults", 8, "--noise", "4%", "--target-f1", 0.5
    )
    assert (row["meets_bar"], row["undecided_share"] <= 0.05, row["f1"] > 0.85) == (True, True, True)


def test_too_few_instances_are_named_as_the_cause(fewread):
    flags = ("budget", "--tile", 64, "--methods", "bayes", "--max-escape", "4%", "--max-instances", 96)
    rows = [row for seed in range(1, 5) for row in fewread.json(*flags, "--seed", seed) if not row["meets_bar"]]
    assert rows
    assert all("--max-instances" in row["reason"] and not row["use_full_readout"] for row in rows)
    fewread.refuses("budget", "--methods", "bayes", "--max-escape", "1e-6", saying=["--max-instances", "cannot show"])
