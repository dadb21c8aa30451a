"""An answer says what its reads could have seen, and never claims more."""

import json
import shlex
import sys

import numpy as np
import pytest
from test_chip import RECORDED, SIDES, cells, files

AGED_PAIRS = "--encoding pair --cell pcm --age 1y --flicker-noise"
SEEDS = range(6)


def simulated(fewread, flags):
    return fewread.answer("locate", *flags.split())


def visible(result):
    return {(fault["row"], fault["col"]) for fault in result["truth"] if fault["visible"]}


class Bench:
    """A tile in NumPy, whose reads a test may spoil before they are saved."""

    def __init__(self, folder, seed, faults=0, shape=(128, 128), reads=(8, 8), noise=0.01):
        self.folder, self.reads, self.noise = folder, reads, noise
        self.rng = np.random.default_rng([seed, 14])
        self.weights = self.rng.normal(0, 0.3, shape).clip(-1, 1)
        self.tile = self.weights.copy()
        places = self.rng.choice(np.flatnonzero(abs(self.weights) < 0.4), faults, replace=False)
        self.tile.flat[places] = self.rng.choice([-1, 1], faults)
        self.stuck = set(zip(*np.unravel_index(places, shape), strict=True))

    def record(self, spoil=lambda side, outputs: outputs):
        np.savetxt(self.folder / "w.csv", self.weights, delimiter=",")
        sides = [side for side, count in zip(SIDES, self.reads, strict=True) if count]
        for side, matrix, count in zip(sides, (self.tile, self.tile.T), self.reads, strict=False):
            probes = self.rng.choice([-1.0, 1.0], (count, matrix.shape[1]))
            outputs = self.rng.normal(probes @ matrix.T, self.noise * np.sqrt(matrix.shape[1]))
            np.savetxt(self.folder / f"{side}-in.csv", probes, delimiter=",")
            np.savetxt(self.folder / f"{side}-out.csv", spoil(side, outputs), delimiter=",")
        return ("locate", "--reference", "w.csv", *files(sides))


@pytest.mark.parametrize(
    "flags",
    [
        "--faults 16 --cell pcm --age 1y --tile 128",
        "--faults 16 --cell pcm --age 1y --tile 128 --baseline programmed",
        *(f"--faults 16 --devices-per-cell 4 --instance {instance}" for instance in (0, 3, 10)),
        "--faults 400",
        "--faults 600 --tile 96",
        "--faults 16 --tile 1024 --weights normal:0.3",
    ],
)
def test_a_hard_tile_gives_its_faults_or_no_decision(fewread, flags):
    result = simulated(fewread, flags)
    listed, stuck = cells(result), visible(result)
    assert result["status"] != "clean"
    if result["status"] == "located":
        assert len(listed & stuck) >= 0.66 * len(stuck)
        assert len(listed - stuck) <= 0.2 * len(listed)


def test_a_check_reads_on_and_keeps_a_limit(fewread):
    assert simulated(fewread, "--faults 16")["reads"] == 16
    noisy = simulated(fewread, "--faults 16 --noise 5%")
    assert noisy["status"] == "located"
    assert 16 < noisy["reads"] < 128
    for limit in ("--reads 12", "--max-reads 12", "--design reads=12"):
        kept = simulated(fewread, f"--faults 16 --noise 5% {limit}")
        assert (kept["status"], kept["reads"], kept["causes"]) == ("undecided", 12, ["noise"])


def test_a_check_stops_early_where_reads_cannot_help(fewread):
    result = simulated(fewread, "--faults 4 --noise 60% --tile 64")
    assert (result["status"], result["causes"]) == ("undecided", ["noise"])
    assert result["reads"] <= 20
    assert "even two full readouts" in result["advice"]


def test_a_crowded_tile_ends_with_a_full_readout(fewread):
    result = simulated(fewread, "--faults 1500 --tile 128")
    assert (result["status"], result["causes"]) == ("located", ["full-readout"])
    assert result["f1"] > 0.99
    assert 128 < result["reads"] <= 256


def test_an_age_is_used(fewread):
    flags = f"--faults 8 --reads 16 {AGED_PAIRS}"
    assert simulated(fewread, flags) == simulated(fewread, f"{flags} --baseline drift-model")
    assert simulated(fewread, flags) != simulated(fewread, f"{flags} --baseline programmed")


@pytest.mark.parametrize("method", ["bayes", "adaptive", "omp", "wei-roth", "wei-roth-line", "x-abft", "full-readout"])
def test_every_method_says_what_it_could_have_seen(fewread, method):
    result = simulated(fewread, f"--faults 8 --tile 128 --method {method}")
    assert {"coverage_on", "coverage_off", "smallest_deviation"} <= set(result)
    assert result["noise"] == pytest.approx(0.02, rel=0.25)
    assert result["expected_missed"] >= 0
    assert result["coverage"] == pytest.approx(len(cells(result) & visible(result)) / 8, abs=0.4)


def test_the_text_names_the_faults_that_would_be_missed(fewread):
    result = simulated(fewread, f"--faults 16 {AGED_PAIRS}")
    assert result["coverage_on"] > 0.9 > 0.3 > result["coverage_off"]
    assert "devices that are stuck off" in fewread("locate", "--faults", 16, *AGED_PAIRS.split()).stdout


def test_a_cell_names_its_device_and_rail(fewread):
    result = simulated(fewread, "--faults 24 --encoding pair --weights normal:0.3 --tile 64 --noise 0.2%")
    large = [cell for cell in result["cells"] if abs(cell["share"]) > 0.75 and cell["rail"]]
    assert len(large) >= 5
    assert all((cell["device"], cell["rail"]) == (int(cell["share"] < 0), "high") for cell in large)
    assert "low" in {cell["rail"] for cell in result["cells"]}


def test_no_visible_fault_is_no_clean_bill(fewread):
    result = simulated(fewread, "--faults 64 --tile 64 --encoding pair --devices-per-cell 16")
    assert (result["status"], result["causes"], result["coverage"]) == ("undecided", ["nothing-visible"], None)


@pytest.mark.parametrize("tile", ["", "--forward-only", "--encoding pair --stuck-high-share 0.16", AGED_PAIRS])
def test_coverage_is_the_recall(fewread, tile):
    flags = f"--methods omp,bayes,adaptive --reads 16 --faults 16 --noise 1%,3% --instances 24 --tile 128 {tile}"
    decided = [row for row in fewread.json("table", *flags.split()) if row["undecided_share"] < 0.5]
    assert len(decided) >= 3
    assert [row["coverage"] for row in decided] == pytest.approx([row["recall"] for row in decided], abs=0.1)


@pytest.mark.parametrize(
    "tile", [{"faults": 64, "reads": (2, 0), "noise": 0.02}, {"faults": 8, "reads": (6, 6), "noise": 0.08}]
)
def test_weak_reads_are_undecided(fewread, tmp_path, tile):
    for seed in SEEDS:
        result = fewread.answer(*Bench(tmp_path, seed, shape=(256, 256), **tile).record())
        assert result["status"] == "undecided"
        assert result["coverage"] < 0.66
        assert all(cell["probability"] > 0.5 for cell in result["cells"])


@pytest.mark.parametrize("gain", [0, 0.4])
def test_a_spoilt_read_is_named_and_left_out(fewread, tmp_path, gain):
    def spoil(side, outputs):
        outputs[2] *= gain if side == "transposed" else 1
        return outputs

    for seed in SEEDS:
        bench = Bench(tmp_path, seed, faults=8)
        result = fewread.answer(*bench.record(spoil))
        assert (result["status"], cells(result), result["causes"]) == ("located", bench.stuck, ["bad-read"])
        assert "transposed read 2 " in result["notes"][0]


def clipped(rng, side, outputs):
    limit = 0.6 * abs(outputs).max()
    return outputs.clip(-limit, limit)


def clipped_above(rng, side, outputs):
    return outputs.clip(max=0.5 * outputs.max())


def offsets(rng, side, outputs):
    return outputs + 0.05 * abs(outputs).max() * rng.standard_normal(outputs.shape[1])


def one_offset(rng, side, outputs):
    outputs[:, 17] += 3 * (side == "forward")
    return outputs


def gains(rng, side, outputs):
    return outputs * rng.normal(1, 0.1, outputs.shape[1])


@pytest.mark.parametrize("faults", [0, 8])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (clipped, "clipping"),
        (clipped_above, "clipping"),
        (offsets, "channel-offsets"),
        (one_offset, "channel-offsets"),
        (gains, "channel-gains"),
    ],
)
def test_an_error_of_the_converters_is_named_and_is_no_cell(fewread, tmp_path, spoil, cause, faults):
    decided = 0
    for seed in SEEDS:
        bench = Bench(tmp_path, seed, faults, shape=(256, 256), reads=(6, 6))
        result = fewread.answer(*bench.record(lambda side, outputs, rng=bench.rng: spoil(rng, side, outputs)))
        assert cause in result["causes"]
        wrong = [cell for cell in result["cells"] if (cell["row"], cell["col"]) not in bench.stuck]
        assert len(wrong) <= (faults > 0)
        assert all(cell["probability"] < 0.9 for cell in wrong)
        assert not result["lines"]
        decided += result["status"] == ("located" if faults else "clean")
    assert decided >= 4


def test_a_method_that_cannot_mend_its_reads_does_not_decide(fewread, tmp_path):
    bench = Bench(tmp_path, 1, shape=(32, 32))
    np.savetxt(tmp_path / "w.csv", bench.weights, delimiter=",")
    np.savetxt(tmp_path / "forward-in.csv", np.eye(32), delimiter=",")
    outputs = bench.rng.normal(bench.weights.T, 0.01)
    outputs[5] = 0
    np.savetxt(tmp_path / "forward-out.csv", outputs, delimiter=",")
    result = fewread.answer("locate", "--reference", "w.csv", *files(["forward"]), "--method", "full-readout")
    assert (result["status"], result["causes"]) == ("undecided", ["bad-read"])


@pytest.mark.parametrize("level", [0, 9.5])
def test_a_silent_channel_is_a_dead_line(fewread, tmp_path, level):
    def spoil(side, outputs):
        outputs[:, 40] = level if side == "forward" else outputs[:, 40]
        return outputs

    for seed in SEEDS:
        result = fewread.answer(*Bench(tmp_path, seed, noise=0.02).record(spoil))
        assert (result["status"], result["lines"], result["cells"]) == ("located", [{"kind": "row", "index": 40}], [])


@pytest.mark.parametrize("reads", [(8, 8), (12, 0)])
@pytest.mark.parametrize("value", [5, 10, 300])
def test_a_shorted_cell_is_that_cell(fewread, tmp_path, value, reads):
    for seed in SEEDS:
        bench = Bench(tmp_path, seed, faults=4, reads=reads)
        bench.tile[9, 77] = value
        result = fewread.answer(*bench.record())
        assert (result["lines"], cells(result)) == ([], bench.stuck | {(9, 77)})
        assert max(cell["deviation"] for cell in result["cells"]) == pytest.approx(
            value - bench.weights[9, 77], abs=0.3
        )


def test_a_wrong_reference_is_named_and_no_fault(fewread, tmp_path):
    for seed in SEEDS:
        bench = Bench(tmp_path, seed, faults=8, shape=(64, 128))
        bench.weights, bench.tile = bench.weights + 1.2, bench.tile + 1.2
        bench.tile *= 1 - 0.3 * np.outer(np.linspace(0, 1, 64), np.linspace(0.3, 1, 128))
        words = [*bench.record(), "--rails", "0.2,2.2"]
        result = fewread.answer(*words)
        assert (result["status"], cells(result), result["causes"]) == ("located", bench.stuck, ["smooth-field"])
        result = fewread.answer(*words, "--method", "omp")
        assert (result["status"], result["causes"][0]) == ("undecided", "fixed-error")
        assert "varies smoothly" in result["advice"]


def test_cells_with_heavy_tails_are_no_faults(fewread, tmp_path):
    for seed in range(12):
        bench = Bench(tmp_path, seed, reads=(32, 32))
        bench.tile += 0.02 * bench.rng.standard_t(4, bench.tile.shape).clip(-18, 18)
        assert fewread.answer(*bench.record())["status"] != "located"


def test_a_cell_that_drifted_less_than_expected_is_no_fault(fewread):
    flags = f"--faults 0 --tile 128 --weights normal:0.3 {AGED_PAIRS} --forward-only --baseline drift-model --noise 1%"
    flags += " --dac-bits 8 --adc-bits 8 --adc-range 10 --output-noise 4% --method adaptive --reads 64"
    assert [simulated(fewread, f"{flags} --instance {n}")["status"] for n in range(10)] == ["clean"] * 10


@pytest.mark.parametrize("name", ["nodal-1ohm", "crosssim-rram", "crosssim-nonlinear-iv"])
def test_other_simulators_reads_are_not_called_clean(fewread, shared, name):
    folder = shared / "cases" / name
    flags = (folder / "HOW.txt").read_text().split("flags:")[1].split()
    recorded = [f"--{side}-{end}={folder}/{side}-{end}.npy" for side in SIDES for end in ("in", "out")]
    result = fewread.answer("locate", "--reference", folder / "reference.npy", *recorded, *flags)
    stuck = {tuple(fault[:2]) for fault in np.load(folder / "truth.npy").astype(int)}
    assert result["status"] != "clean"
    assert result["status"] != "located" or len(cells(result) & stuck) >= max(len(stuck) / 2, 0.8 * len(cells(result)))


@pytest.fixture
def instrument(repository, tmp_path):
    np.save(tmp_path / "w.npy", np.random.default_rng(1).normal(0, 20, (96, 160)))
    script = shlex.join([sys.executable, str(repository / "examples" / "instrument.py"), "w.npy"])
    return lambda flags="": ("--reference", "w.npy", "--hardware", f"{script} {flags}")


def certified(fewread, *words):
    """The verdict, and what the certificate says of the stuck cells."""
    text = fewread("certify", *words).stdout
    verdict = json.loads(fewread("certify", *words, "--format", "json").stdout)["verdict"]
    return verdict, next((line for line in text.splitlines() if line.startswith("stuck_cells")), "not assessed")


def test_a_map_of_changes_keeps_the_faults_before_it(fewread, instrument):
    fewread.ok("locate", *instrument(), "--out", "mon")
    assert fewread.json("locate", *instrument(), "--previous", "mon", "--out", "tue")["status"] == "clean"
    fewread.ok("locate", *instrument("--faults 7"), "--previous", "tue", "--out", "wed")
    for day, count in (("tue", "5"), ("wed", "7")):
        verdict, stuck = certified(fewread, "--fault-map", f"{day}/fault-map.json")
        assert (verdict, stuck.split()[1]) == ("findings", count)


def test_changes_since_bare_reads_are_no_clean_tile(fewread, instrument, tmp_path):
    fewread.ok("locate", *instrument(), "--out", "mon")
    (tmp_path / "mon/fault-map.json").unlink()
    (tmp_path / "mon/faults.csv").unlink()
    for before, day in (("mon", "tue"), ("tue", "wed")):
        result = fewread.json("locate", *instrument(), "--previous", before, "--out", day)
        assert (result["status"], result["whole_tile"]) == ("clean", False)
        verdict, stuck = certified(fewread, "--fault-map", f"{day}/fault-map.json")
        assert (verdict, "not assessed" in stuck) == ("findings", True)
    # A map as release 1.0 stored it says so only in the settings beside it.
    del result["whole_tile"]
    (tmp_path / "wed/fault-map.json").write_text(json.dumps(result))
    assert certified(fewread, "--fault-map", "wed/fault-map.json")[0] == "findings"


def test_an_undecided_map_is_no_clean_tile(fewread):
    assert fewread("locate", "--faults", 4, "--noise", "20%", "--reads", 4, "--out", "a").returncode == 1
    verdict, stuck = certified(fewread, "--fault-map", "a/fault-map.json", "--spares", 10)
    assert (verdict, "not assessed" in stuck) == ("findings", True)


def test_a_saved_check_serves_the_next(fewread, instrument):
    noisy = instrument("--noise 0.05")
    alone, saved = fewread.json("locate", *noisy), fewread.json("locate", *noisy, "--out", "mon")
    assert saved["reads"] > alone["reads"]
    later = fewread.json("locate", *instrument("--noise 0.05 --faults 7"), "--previous", "mon")
    assert (later["status"], len(later["cells"])) == ("located", 2)


def test_a_known_cell_that_is_healthy_comes_off_the_map(fewread, tmp_path):
    words = Bench(tmp_path, 1).record()
    (tmp_path / "known.csv").write_text("row,col,deviation\n3,4,0.9\n")
    result = fewread.json(*words, "--known", "known.csv")
    assert (result["status"], result["known_cells"]) == ("clean", 0)


def test_a_screen_that_could_see_little_is_undecided(fewread):
    words = ("screen", "tile", "--tile", 64, "--noise", "30%", "--reads", 16)
    done = fewread(*words, "--out", "tile.jsonl", "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (1, "undecided")
    assert certified(fewread, "--screens", "tile.jsonl")[0] == "findings"


def test_a_screen_counts_the_known_faults_for_a_certificate(fewread, instrument):
    fewread.ok("locate", *instrument(), "--out", "mon")
    words = ("screen", "tile", *instrument(), "--known", "mon/faults.csv", "--noise", "1%", "--part", "T1")
    fewread.ok(*words, "--out", "tile.jsonl")
    fewread.ok(*words, "--inject", 2, "--out", "test.jsonl")
    verdict, stuck = certified(fewread, "--screens", "tile.jsonl,test.jsonl")
    assert (verdict, stuck.split()[1]) == ("findings", "5")


def test_plain_conductances_do_not_stick_below_zero(fewread, tmp_path):
    bench = Bench(tmp_path, 1, reads=(4, 4), noise=0.04)
    bench.weights = bench.tile = bench.weights + 1
    bench.record()
    assert fewread.answer(*RECORDED) == fewread.answer(*RECORDED, "--rails", "0,2")


@pytest.mark.parametrize("seed", [2, 3, 6])
def test_noise_that_grows_with_the_weights_neither_ends_a_check_nor_passes_for_gain_errors(fewread, seed):
    for method in ("bayes-forward", "full-readout --design hadamard,threshold"):
        result = simulated(fewread, f"--chip hermes --faults 16 --seed {seed} --method {method}")
        assert (result["status"], result["causes"]) == ("located", [])
        assert len(cells(result) & visible(result)) >= 0.8 * max(len(cells(result)), len(visible(result)))


def test_a_converter_that_rounds_the_noise_away_shows_no_offsets(fewread):
    for seed in SEEDS:
        result = simulated(fewread, f"--chip isaac --faults 16 --seed {seed}")
        assert (result["status"], result["causes"]) == ("located", [])


def test_a_check_reads_on_until_it_can_fit_the_channels(fewread):
    for seed in range(20):
        result = simulated(fewread, f"--method adaptive --adc-gain-spread 5% --faults 16 --seed {seed}")
        assert result["status"] == "located"
        assert len(cells(result) & visible(result)) >= 0.8 * max(len(cells(result)), len(visible(result)))


def test_advice_does_not_ask_for_the_earlier_check_that_was_used(fewread):
    flags = "--chip hermes --faults 0 --baseline last-check --age 30d --check-interval 7d"
    answers = [simulated(fewread, f"{flags} --seed {seed}") for seed in SEEDS]
    advice = [answer["advice"] for answer in answers if answer["status"] == "undecided"]
    assert advice
    assert not any("ubtract an earlier check" in text for text in advice)


def test_a_score_says_when_it_is_not_of_the_answer(fewread):
    text = fewread.ok("locate", "--chip", "hermes", "--faults", 0, "--seed", 4)
    assert text.startswith("clean")
    assert "A table scores that longer list" in text
