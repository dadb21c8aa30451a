"""Device laws, fault patterns and corrections that are written in Python, and what a Tile's reads hold."""

import hashlib
import inspect
import json
import textwrap

import numpy as np
import pytest

import fewread

SMALL = {"tile": 32, "weights": "normal:0.3", "noise": 0.01}


class Leaky(fewread.DeviceLaw):
    g_min, g_max = 10.0, 50.0

    def program(self, targets, z):
        return targets + 0.2 * z

    def drift(self, targets, programmed, z, age):
        return programmed * (1 - 0.02 * np.log1p(age)) + 0.1 * z


class Diagonal(fewread.FaultPattern):
    def place(self, shape, count, rng):
        return [(line, line, True) for line in rng.choice(min(shape), count, replace=False)]


class PartOfTheGain(fewread.Correction):
    designs = ({"part": 0.2}, {"part": 1.0}, {"part": 2.0})

    def prepare(self, reader, targets, reads, rng):
        self.probes = rng.choice([-1.0, 1.0], (reads, reader.shape[1]))
        self.then = reader.read("forward", self.probes)

    def correct(self, reader):
        now = reader.read("forward", self.probes)
        return fewread.Gains(rows=1 + self.part * ((now * self.then).sum() / (now * now).sum() - 1))


def test_a_law_gives_the_devices_and_the_drift_model():
    tile = fewread.Tile(cell=Leaky, age=1000, **SMALL)
    top, kept = abs(tile.targets).max(), 1 - 0.02 * np.log(1001)
    expected = ((30 + 20 * tile.targets / top) * kept - 30) / 20 * top
    assert pytest.approx(expected, abs=1e-4) == tile.reference.expected("forward", np.eye(32)).T
    assert np.std(tile.weights - expected) == pytest.approx(np.hypot(0.2 * kept, 0.1) / 20 * top, rel=0.1)
    table = fewread.table(cell=["ideal", Leaky], age=1000, methods=["bayes"], faults=[3], instances=12, **SMALL)
    assert list(table["cell"]) == ["ideal", "leaky"]
    assert min(table["f1"]) > 0.8


def test_a_pattern_places_the_faults():
    faults = fewread.Tile(fault_pattern=Diagonal, faults=5, **SMALL).faults
    assert list(faults["row"]) == list(faults["col"])
    assert len(faults["row"]) == 5
    assert min(faults["deviation"]) >= 0
    life = fewread.loop(fault_pattern=Diagonal, tiles=4, waves=[0.002], methods=["bayes"], **SMALL)
    assert life["recall"][0] > 0.8


def test_a_correction_is_tuned_charged_and_applied():
    study = fewread.drift(methods=["global-gain", PartOfTheGain], scenarios=["iid"], ages=["1y"], reads=4)
    assert list(study["design"]) == ["", "part=1.0"]
    assert study["reads_per_tile"][1] == 4
    assert study["weight_error"][1] == pytest.approx(study["weight_error"][0], rel=0.05)
    chip = {"cell": "pcm", "encoding": "pair", "tiles": 2, "fault_rate": 0.001, "check_interval": "6mo"}
    life = fewread.loop(methods=["bayes"], corrections=[PartOfTheGain], **chip, **SMALL)
    assert list(life["correction_reads"]) == [16, 16]
    assert "part-of-the-gain was tuned on other devices, to part=1.0." in life.notes


def test_a_claim_freezes_a_law_and_a_pattern(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = {"kind": "table", "cell": "leaky", "fault-pattern": "diagonal", "methods": ["omp"], "reads": 12}
    study |= {"faults": [2], "noise": [0.01], "instances": 8, "tile": 32, "weights": "normal:0.3"}
    # The seed is drawn when the run starts, so the clause must hold for every seed.
    clause = {"id": "rows", "role": "pass", "metric": "f1", "aggregate": "count", "compare": ">=", "threshold": 1}
    (tmp_path / "c.yaml").write_text(json.dumps({"id": "c", "claim": "Found.", "study": study, "clauses": [clause]}))
    fewread.register("c.yaml", decoders=[Leaky, Diagonal])
    with pytest.raises(fewread.InputError, match="needs the Python class diagonal"):
        fewread.run("c.yaml", decoders=[Leaky])
    monkeypatch.setattr(Leaky, "g_max", 60.0)
    with pytest.raises(fewread.InputError, match="leaky has changed"):
        fewread.run("c.yaml", decoders=[Leaky, Diagonal])
    monkeypatch.setattr(Leaky, "g_max", 50.0)
    run = fewread.run("c.yaml", decoders=[Leaky, Diagonal])
    assert run.verdict == "PASS"
    stored = (tmp_path / run.folder / "leaky.source.txt").read_text()
    assert textwrap.dedent(inspect.getsource(Leaky.drift)).strip() in stored
    assert hashlib.sha256(stored.encode()).hexdigest() in (tmp_path / "ledger/ledger.jsonl").read_text().splitlines()[0]


def test_a_class_that_misbehaves_is_refused():
    class Short(fewread.DeviceLaw):
        def program(self, targets, z):
            return targets[:3]

    class Twice(fewread.FaultPattern):
        def place(self, shape, count, rng):
            return [(0, 0)] * count

    class Pcm(fewread.DeviceLaw): ...

    class Bare(fewread.Correction):
        def correct(self, reader):
            return 1.1

    for work, saying in [
        (lambda: fewread.Tile(cell=Short), "as the result of program"),
        (lambda: fewread.Tile(fault_pattern=Twice, faults=2), "Return 2 different cells"),
        (lambda: fewread.Tile(cell=Pcm), "is taken"),
        (lambda: fewread.drift(methods=[Bare], scenarios=["iid"], ages=[1]), "must return fewread.Gains"),
    ]:
        with pytest.raises(fewread.InputError, match=saying):
            work()


def test_channels_have_the_stated_errors_and_those_that_share_an_adc_the_same():
    chip = {"weights": "normal:0.3", "tile": (2048, 8), "noise": 0, "adc_range": 4, "outputs_per_adc": 2}
    tile = fewread.Tile(adc_gain_spread=0.1, adc_offset_spread=0.05, **chip)
    offsets, outputs = tile.reader.read("forward", np.r_[np.zeros((1, 8)), np.ones((1, 8))])
    gains = (outputs - offsets) / tile.weights.sum(1)
    assert offsets.std() == pytest.approx(0.05 * 4 * abs(tile.targets).max(), rel=0.08)
    assert gains.std() == pytest.approx(0.1, rel=0.08)
    assert gains[::2] == pytest.approx(gains[1::2], abs=1e-3)


def test_a_curved_drive_and_the_outputs_scales():
    weights = np.random.default_rng(1).normal(size=(6, 9)) * np.arange(6)[:, None]
    tile = fewread.Tile(weights=weights, scaling="output", iv_curvature=0.3, noise=0)
    assert tile.scales[:, None] * tile.targets == pytest.approx(weights, abs=1e-5)
    assert abs(tile.targets[1:]).max(1) == pytest.approx(abs(weights).max())
    x = np.linspace(-1, 1, 9)[None]
    assert tile.reader.read("forward", x) == pytest.approx((x + 0.3 * x**3) / 1.3 @ tile.targets.T, abs=1e-4)


def test_each_phase_has_noise_of_its_own():
    chip = {"weights": "normal:0.3", "tile": (1024, 64), "noise": 0, "output_noise": 0.1}
    tile = fewread.Tile(inputs="unsigned", inputs_at_once=32, **chip)
    x = np.resize([1.0, -1.0], (8, 64))
    noise = tile.reader.read("forward", x) - x @ tile.weights.T
    assert noise.std() == pytest.approx(2 * 0.1 * abs(tile.targets).max(), rel=0.05)
