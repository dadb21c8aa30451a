import json
import shutil
import subprocess

import numpy as np
import pytest

import fewread

HOURLY = {
    "weights": "normal:0.3",
    "tiles": 6,
    "fault_rate": 8760 / 50 / 256**2,
    "check_interval": "1h",
    "methods": "watch",
}
PCM = {"cell": "pcm", "encoding": "pair", "flicker_noise": True, "dac_bits": 8, "adc_bits": 8}


def measures(life):
    faults = life.extras["faults"]
    counted = faults["first_check"] < life["wave"][-1] - 600
    found = np.isfinite(faults["checks_to_find"])
    large = abs(faults["deviation"]) >= 0.25
    return {
        "reads": np.average(life["reads"], weights=life["checks"]),
        "false": life["false_reports"].sum() / life["reports"].sum(),
        "large": found[counted & large].mean(),
        "found": found[counted].mean(),
    }


class Bench:
    """A tile in microsiemens and volts."""

    def __init__(self, seed=0, shape=(48, 64)):
        self.random = np.random.default_rng(seed)
        self.weights, self.reads, self.fails_at = self.random.uniform(30, 70, shape), 0, None

    def __call__(self, direction, probe):
        assert direction == "forward"
        self.reads += 1
        if self.reads == self.fails_at:
            raise ConnectionError
        return self.weights @ probe + np.linalg.norm(probe) * self.random.normal(size=len(self.weights))

    def watch(self, **options):
        return fewread.watch(hardware=self, state="tile", **options)

    def set_up(self):
        return self.watch(tile=self.weights.shape, rails=[10, 100], amplitude=0.2)


def test_about_one_read_a_check_finds_nearly_every_fault():
    life = fewread.loop(**HOURLY)
    own = measures(life)
    assert own["reads"] <= 1.5
    assert own["found"] >= 0.99
    assert own["false"] <= 0.01
    assert life["checks_to_find"][-1] <= 4
    assert (len(life["wave"]), life["wave"][-1], life["checks"].sum()) == (100, 8760, 8760)
    assert life["controller_bytes"][-1] <= 11 * 1024
    # Little's law.
    assert life["faults_live"][-1] == pytest.approx(life["repair_seconds"][-1] / 3600 / 50, rel=0.2)
    assert fewread.loop(**HOURLY | {"fault_rate": 0})["reads"].mean() <= 1.2


def test_drifting_pairs_are_watched_alike_on_the_fast_and_the_plain_path():
    options = HOURLY | PCM | {"tile": 64, "fault_rate": "4%", "years": 0.25, "repairs": "none"}
    fast, plain = (measures(fewread.loop(**options, fast_forward=each)) for each in (True, False))
    assert fast == pytest.approx(plain, abs=0.05)
    assert fast["large"] >= 0.98
    assert fast["false"] <= 0.01


@pytest.mark.parametrize("repair", ["patch", "partner", "partner+rebalance"])
def test_it_follows_its_own_repairs(repair):
    options = HOURLY | PCM | {"tile": 64, "fault_rate": "2%", "years": 0.25, "corrections": "none"}
    life = fewread.loop(**options, repairs=repair)
    own = measures(life)
    assert own["large"] >= 0.9
    assert own["false"] <= 0.04
    assert own["reads"] < 2
    assert life["fetched_bytes"].sum() > 0


def test_the_controller_is_priced():
    costs = {"read_energy": "10nJ", "operation_energy": "10pJ", "tile": 64, "weights": "normal:0.3"}
    life = fewread.loop(
        **costs, tiles=2, fault_rate="1%", years=0.1, check_interval="1d", methods=["watch", "full-readout"]
    )
    assert life["chip_joules"] == pytest.approx(2 * (life["reads"] * 1e-8 + life["controller_operations"] * 1e-11))
    assert any("cheapest method" in note and "watch every 1d" in note for note in life.notes)
    budget = fewread.budget(**costs, faults=2, methods="bayes", fault_rate="1%")
    assert budget["controller_operations"][0] == (2 * budget["reads"][0] + 1) * 64**2
    assert any("2 faults come in 17.8 days" in note for note in budget.notes)


def test_an_instrument_is_watched_across_calls():
    bench = Bench()
    assert (bench.set_up().reads, bench.reads) == (147, 147)
    quiet = [bench.watch() for _ in range(100)]
    assert sum(call.reads for call in quiet) <= 120
    assert quiet[-1].status == "quiet"
    stuck = {(3, 5): 100, (3, 40): 10, (20, 1): 10, (41, 63): 100}
    deviations = {cell: rail - bench.weights[cell] for cell, rail in stuck.items()}
    for cell, rail in stuck.items():
        bench.weights[cell] = rail
    found = bench.watch(checks=40)
    assert {(row["row"], row["col"]): row["deviation"] for row in found.cells.rows} == pytest.approx(deviations, abs=8)
    later = bench.watch(checks=300)
    assert (later.status, len(later.cells.rows), later.total_reads) == ("located", 4, bench.reads)
    assert later.reads <= 360


def test_a_dead_row_and_a_dead_instrument_are_not_taken_for_cells():
    bench = Bench()
    bench.set_up()
    bench.weights[7] = 0
    answer = bench.watch(checks=30)
    assert (answer.status, answer.exit_status, answer.cells.rows) == ("undecided", 1, [])
    assert answer.lines.rows == [{"kind": "row", "index": 7}]
    bench.weights[:] = 0
    assert bench.watch(checks=5).status == "undecided"


def test_a_failed_read_loses_nothing():
    for fails_at in range(1, 30, 3):
        shutil.rmtree("tile", ignore_errors=True)
        bench = Bench(fails_at)
        bench.set_up()
        bench.weights[9, 9] = 100
        bench.fails_at = bench.reads + fails_at
        with pytest.raises(ConnectionError):
            bench.watch(checks=40)
        assert [(row["row"], row["col"]) for row in bench.watch(checks=40).cells.rows] == [(9, 9)]


def test_a_wrong_state_or_unit_is_refused(tmp_path):
    bench = Bench()
    with pytest.raises(fewread.InputError, match="does not fit these rails"):
        bench.watch(tile=(48, 64), rails=[0, 1])
    bench.set_up()
    with pytest.raises(fewread.InputError, match="another tile"):
        bench.watch(tile=32)
    state = tmp_path / "tile/watch.json"
    for change, saying in (({"checks": 9}, "has been changed"), ({"format": 2}, "later fewread")):
        state.write_text(json.dumps(json.loads(state.read_text()) | change))
        with pytest.raises(fewread.InputError, match=saying):
            bench.watch()


def test_the_stored_sample_goes_on(root, tmp_path):
    shutil.copytree(root / "tests/samples/watch-v1", tmp_path / "tile")
    bench = Bench()
    bench.weights[3, 5] = bench.weights[8, 8] = 100
    assert [(row["row"], row["col"]) for row in bench.watch(checks=40).cells.rows] == [(3, 5), (8, 8)]


@pytest.mark.parametrize(("target", "tool"), [("check", "cc"), ("check-m4", "qemu-system-arm")])
def test_the_core_gives_its_test_vectors(root, tmp_path, target, tool):
    if not (shutil.which(tool) and shutil.which("make")):
        pytest.skip(f"{tool} or make is not installed")
    subprocess.run(["make", "-C", root / "watch/firmware", target, f"OUT={tmp_path}"], check=True, timeout=300)
