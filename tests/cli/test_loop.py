import csv
import re
import subprocess

import numpy as np
import pytest
from test_infer import write_cifar

CHIP = ("loop", "--tiles", 8, "--tile", 128)
AGED = (*CHIP, "--cell", "pcm", "--encoding", "pair", "--fault-rate", "0.3%", "--check-interval", "3mo")


def column(rows, name, **where):
    return [float(row[name]) for row in rows if all(row[key] == value for key, value in where.items())]


def test_the_default_is_five_waves_on_the_networks_tiles(fewread):
    text = fewread.ok("loop", "--methods", "none,oracle,omp-forward", "--format", "csv")
    assert text.startswith("method,wave,accuracy,reads,full_readout_reads,recall,false_remaps,spares_left")
    rows = list(csv.DictReader(text.splitlines()))
    assert column(rows, "wave", method="none") == [1, 2, 3, 4, 5]
    assert {row["accuracy"] for row in rows} == {""}
    assert column(rows, "faults_left", method="oracle") == [0] * 5
    assert column(rows, "faults_left", method="none")[-1] == pytest.approx(
        sum(column(rows, "new_faults", method="none"))
    )
    reads = column(rows, "reads", method="omp-forward")
    assert reads[0] == 8 + 24
    assert reads[-1] == pytest.approx(32 + column(rows, "fallback_reads", method="omp-forward")[-1])
    assert reads[-1] > 100


def test_policies_are_paired_and_independent_of_threads_and_company(fewread):
    together = fewread.rows(*CHIP, "--threads", 3)
    assert len({tuple(column(together, "new_faults", method=row["method"])) for row in together}) == 1
    assert all(row in together for row in fewread.rows(*CHIP, "--methods", "adaptive", "--threads", 1))


def test_confirmation_keeps_false_remaps_rare_and_missed_faults_are_found_later(fewread):
    rows = fewread.rows(*CHIP, "--methods", "bayes", "--reads", 6, "--noise", "4%")
    missed = sum(
        new * (1 - recall) for new, recall in zip(column(rows, "new_faults"), column(rows, "recall"), strict=True)
    )
    assert column(rows, "faults_left")[-1] < 0.8 * missed
    assert sum(column(rows, "false_remaps")) < 0.05 * column(rows, "spares_used")[-1]
    assert column(rows, "reads") == pytest.approx([6 + reads for reads in column(rows, "confirmation_reads")])


def test_known_faults_without_a_spare_do_not_hide_new_ones(fewread):
    rows = fewread.rows(*CHIP, "--methods", "adaptive", "--spares", 5)
    assert (column(rows, "spares_left")[-1], column(rows, "exhausted_share")[-1]) == (0, 1)
    assert min(column(rows, "recall")) > 0.9


def test_day_one_defects_cost_one_full_readout(fewread):
    rows = fewread.rows(*CHIP, "--methods", "bayes", "--initial-density", "2%")
    assert column(rows, "setup_reads") == [128 + 8, 0, 0, 0, 0]
    assert column(rows, "spares_used")[0] > 300
    assert max(column(rows, "reads")) <= 26


def test_dead_rows_take_spare_rows(fewread):
    flags = ("--fault-pattern", "rows", "--waves", "1%", "--spare-kind", "rows", "--spares", 4)
    (row,) = fewread.rows(*CHIP, "--methods", "bayes", *flags)
    assert (float(row["recall"]), float(row["faults_left"])) == (1, 0)
    assert 1 <= float(row["spares_used"]) <= 2


def test_drift_is_not_taken_for_faults_and_shared_reads_help(fewread):
    flags = (*AGED, "--methods", "adaptive", "--corrections", "subspace", "--reads", 2)
    shared, apart = fewread.rows(*flags), fewread.rows(*flags, "--share-reads=false")
    assert column(shared, "correction_reads") == column(apart, "correction_reads") == [16] * 4
    assert sum(column(shared, "recall")) > sum(column(apart, "recall"))
    assert max(column(shared, "false_remaps")) < 0.5


def test_spares_are_sized_and_their_use_is_exported(fewread, tmp_path):
    flags = (
        "loop",
        "--tiles",
        4000,
        "--tile",
        64,
        "--fault-rate",
        "0.5%",
        "--check-interval",
        "6mo",
        "--methods",
        "bayes",
    )
    assert "extrapolated" in fewread.ok(*flags, "--max-exhaustion", "1%", "--out", "out")
    last = fewread.rows(*flags, "--max-exhaustion", "1%")[-1]
    assert 40 < int(last["spares_needed"]) < 60  # a Poisson mean of 20, at a chance of 2.5e-6
    with (tmp_path / "out" / "wear-bayes.csv").open() as file:
        wear = list(csv.DictReader(file))
    assert [row["time"] for row in wear[:3]] == ["0", "0.5", "1"]
    assert sum(column(wear, "wear", time="1")) / 48 == pytest.approx(float(last["spares_used"]))


def test_tiles_can_differ_in_their_fault_rates(fewread, tmp_path):
    def final_wear(*flags):
        chip = ("--tiles", 600, "--simulated-tiles", 600, "--tile", 32, "--weights", "normal:0.1")
        life = ("--fault-rate", "5%", "--check-interval", "1y", "--methods", "oracle", "--spares", "100%")
        fewread.ok("loop", *chip, *life, *flags, "--out", "life")
        return np.loadtxt(tmp_path / "life" / "wear-oracle.csv", delimiter=",", skiprows=1)[1::2, 2]

    alike, differing = final_wear(), final_wear("--fault-rate-spread", "40%")
    assert np.array_equal(alike, final_wear("--fault-rate-spread", 0))
    assert differing.mean() == pytest.approx(alike.mean(), rel=0.06)
    assert np.sqrt(differing.var() - differing.mean()) / differing.mean() == pytest.approx(0.4, abs=0.05)
    fewread.refuses("loop", "--fault-rate-spread", "40%", saying="without --fault-rate")


def test_the_cheapest_policy_is_named(fewread, tmp_path):
    write_cifar(tmp_path / "data", np.arange(10), np.random.default_rng(1).integers(0, 256, (10, 3072)))
    flags = (
        "--data",
        "data",
        "--calibration-images",
        8,
        "--waves",
        "0.01%",
        "--methods",
        "full-readout,bayes",
        "--reads",
        "4,8",
    )
    text = fewread.ok("loop", *flags, "--margin", 100, "--read-time", "100ns")
    assert "Cheapest: bayes, 4 reads." in text
    assert "chip_seconds" in text


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--images 6 --methods bayes --spares 0 --waves 10% --margin 49", "too few to tell"),
        ("--images 40 --methods full-readout --spares 0 --waves 10% --margin 1", "The spares run out"),
        ("--images 40 --methods full-readout --waves 10% --margin 1", "Check more often"),
    ],
)
def test_a_margin_that_is_missed_has_its_true_cause(fewread, tmp_path, flags, cause):
    # Labels are the programmed network's own answers, so that every change is a loss.
    pixels = np.random.default_rng(1).integers(0, 256, (40, 3, 4, 4)).repeat(8, 2).repeat(8, 3).reshape(40, -1)
    write_cifar(tmp_path / "data", np.zeros(40, int), pixels)
    fewread.ok("infer", "--data", "data", "--logits", "logits.npy")
    write_cifar(tmp_path / "data", np.load(tmp_path / "logits.npy").argmax(1), pixels)
    words = ("loop", "--data", "data", "--calibration-images", 8, *flags.split(), "--out", "life")
    assert cause in fewread.ok(*words)
    assert "as programmed" in (tmp_path / "life/life.svg").read_text()


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        ("--years 2", "--fault-rate"),
        ("--corrections subspace", "--cell pcm"),
        ("--spares 1.5", "15%"),
        ("--spares 4 --max-exhaustion 1%", "one of the two"),
        ("--margin 1", "--data"),
        ("--fault-rate 1% --check-interval 2y", "checks"),
        ("--fault-rate 40% --years 2", "half"),
        ("--simulated-tiles 8", "--tiles"),
        ("--tile 2", "the limit is 20000"),
        ("--baseline last-check", "never found"),
        ("--cell pcm --forward-only --corrections m4-full", "transposed"),
    ],
)
def test_bad_input_is_refused(fewread, flags, saying):
    fewread.refuses("loop", *flags.split(), saying=saying)


def test_the_architects_page_runs_on_a_smaller_tile(binary, repository, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (repository / "docs" / "architects.md").read_text("utf-8"), re.DOTALL)
    script = f'fewread() {{ "{binary}" "$@"; }}\n' + "".join(blocks).replace("--methods", "--tile 48 --methods")
    output = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, text=True)
    assert re.search(r"bayes-forward +yes", output)
    assert re.search(r"each tile needs \d+ spares", output)


def test_a_full_readout_suits_its_probes_to_the_converters(fewread):
    words = (*CHIP, "--methods", "full-readout", "--adc-bits", 4, "--waves", "0.1%")
    assert column(fewread.rows(*words), "recall")[0] > 0.95
    assert column(fewread.rows(*words, "--design", "one-hot"), "recall")[0] < 0.5
    # Here one line at a time loses nothing, and takes half the phases.
    (row,) = fewread.json("loop", "--chip", "isaac", "--tiles", 4, "--methods", "full-readout", "--waves", "0.1%")
    assert row["phases"] < 1.1 * row["reads"]


def test_a_full_readout_does_not_replace_cells_that_drifted_unevenly(fewread):
    rows = fewread.rows(*AGED, "--methods", "full-readout", "--scenario", "hotspot:2")
    assert np.mean(column(rows, "false_remaps")) < 0.2
    assert np.mean(column(rows, "recall")) > 0.7


def test_the_design_of_a_budget_serves_the_loop(fewread):
    words = ("loop", "--chip", "isaac", "--tiles", 4, "--methods", "bayes", "--waves", "0.05%")
    (dense,) = fewread.json(*words, "--reads", 20)
    (phased,) = fewread.json(*words, "--design", "reads=20 probes=phased")
    assert (phased["read_limit"], phased["recall"]) == (20, 1)
    assert phased["phases"] < 0.6 * dense["phases"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--methods bayes --design reads=8 --reads 9", "so does --reads"),
        ("--methods bayes --design adaptive:doubt=0.1", "not among the methods"),
        ("--methods bayes --design doubt=0.1", "doubt"),
        ("--methods oracle --design reads=8", "without a decoder"),
    ],
)
def test_a_design_that_cannot_serve_is_refused(fewread, flags, cause):
    done = fewread(*CHIP, *flags.split())
    assert done.returncode == 2
    assert cause in done.stderr
