"""--chip, and --believed."""

import json

import numpy as np
import pytest

CHIP = """
tile: 64
encoding: pair
cell: pcm
age: 1d
flicker-noise: true
noise: 1%
adc_bits: 8
ir-drop: 5
tiles: 400
tiles-at-once: 8
read-time: 100ns
read-energy: 2nJ
check-interval: 1mo
fault-rate: 2%
spares: 20
weights: normal:0.3
"""
ARRAY = ("--tile", 64, "--encoding", "pair", "--cell", "pcm", "--flicker-noise", "--adc-bits", 8, "--ir-drop", 5)
TILE = (*ARRAY, "--age", "1d", "--noise", "1%", "--weights", "normal:0.3")
COSTS = ("--tiles", 400, "--tiles-at-once", 8, "--read-time", 1e-7, "--read-energy", 2e-9, "--check-interval", "1mo")
TABLE = ("table", "--methods", "bayes", "--faults", 4, "--reads", 12, "--instances", 24)
LOOP = ("loop", "--methods", "bayes", "--years", 0.25)
VERBS = {
    "table": (TABLE, TILE),
    "locate": (("locate", "--faults", 3), TILE),
    "budget": (("budget", "--methods", "omp-tuned", "--faults", 2, "--max-instances", 60, "--one-age"), TILE + COSTS),
    "drift": (("drift", "--methods", "global-gain", "--scenarios", "iid", "--ages", "1d"), (*ARRAY, "--noise", "1%")),
    "loop": ((*LOOP, "--simulated-tiles", 4), (*TILE, *COSTS, "--fault-rate", "2%", "--spares", 20)),
    "infer": (("infer", "--data", "data", "--calibration-images", 2, "--logits", "l.npy"), (*ARRAY, "--age", "1d")),
    "screen": (("screen", "tile", "--faults", 2), TILE),
}


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "chip.yaml").write_text(CHIP)
    records = np.random.default_rng(1).integers(0, 256, (4, 3073), np.uint8)
    records[:, 0] %= 10
    (tmp_path / "data").mkdir()
    for name in ("test_batch", *(f"data_batch_{n}" for n in range(1, 6))):
        records.tofile(tmp_path / "data" / f"{name}.bin")


@pytest.fixture
def belief(tmp_path):
    def write(text):
        (tmp_path / "belief.yaml").write_text(text)
        return "--believed", "belief.yaml"

    return write


@pytest.mark.parametrize("verb", VERBS)
def test_one_file_serves_each_verb_as_its_flags_would(fewread, tmp_path, verb):
    def result(*words):
        done = fewread(*words, "--format", "json")
        assert done.returncode in (0, 1), done.stderr
        return np.load(tmp_path / "l.npy").tolist() if verb == "infer" else json.loads(done.stdout)

    words, flags = VERBS[verb]
    from_file = result(*words, "--chip", "chip.yaml")
    assert from_file == result(*words, *flags)
    assert from_file != result(*words, "--chip", "chip.yaml", "--ir-drop", 900)


def test_a_loop_with_images_maps_the_network_onto_the_files_tiles(fewread):
    text = fewread.ok(*LOOP, "--chip", "chip.yaml", "--tile", 512, "--data", "data", "--calibration-images", 2)
    assert "the network's 35 tiles" in text


def test_flags_win_and_a_key_without_effect_is_passed_over(fewread):
    flags = (
        "--weights",
        "normal:0.3",
        "--tile",
        64,
        "--encoding",
        "pair",
        "--noise",
        "1%",
        "--adc-bits",
        8,
        "--ir-drop",
        5,
    )
    assert fewread.rows(*TABLE, "--chip", "chip.yaml", "--cell", "ideal") == fewread.rows(*TABLE, *flags)
    assert len(fewread.rows(*LOOP[:3], "--chip", "chip.yaml", "--waves", "0.1%", "--simulated-tiles", 2)) == 1
    fewread.refuses(*TABLE, "--chip", "chip.yaml", "--cell", "ideal", "--age", "1y", saying="--age: this has no effect")
    fewread.refuses(*TABLE, "--chip", "chip.yaml", "--published", saying=["chip.yaml:2: tile", "--published"])


def test_a_chip_file_serves_your_own_tile(fewread, tmp_path):
    (tmp_path / "own.yaml").write_text("tile: 64\nrails: [0, 100]\ngain: 0.2\nnoise: 1%\ntiles: 9\namplitude: 0.5\n")
    weights = np.random.default_rng(2).uniform(10, 90, (40, 64))
    np.save(tmp_path / "w.npy", weights)
    fewread.ok("probes", "--chip", "own.yaml", "--forward", 16, "--out", "p")
    probes = np.loadtxt(tmp_path / "p" / "forward-in.csv", delimiter=",")
    assert abs(probes).max() == 0.5
    weights[3, 5] = 100 if weights[3, 5] < 50 else 0
    np.save(tmp_path / "y.npy", 0.2 * probes @ weights.T)
    reads = ("--reference", "w.npy", "--forward-in", "p/forward-in.csv", "--forward-out", "y.npy")
    done = fewread("locate", "--chip", "own.yaml", *reads, "--format", "json")
    assert (done.returncode, done.stderr) == (0, "")
    assert [(cell["row"], cell["col"]) for cell in json.loads(done.stdout)["cells"]] == [(3, 5)]


def test_a_path_counts_from_the_files_folder_and_lists_sweep(fewread, tmp_path):
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab" / "d.yaml").write_text("conductance: {g_max: 10 uS}\n")
    (tmp_path / "lab" / "c.yaml").write_text("{tile: 32, noise: 1%, cell: pcm, device: d.yaml, dac-bits: [3, 5]}")
    flags = ("--tile", 32, "--noise", "1%", "--cell", "pcm", "--device", "lab/d.yaml", "--dac-bits", "3,5")
    assert fewread.rows(*TABLE, "--chip", "lab/c.yaml") == fewread.rows(*TABLE, *flags)
    fewread.refuses(*TABLE, "--chip", "chip.yaml,lab/c.yaml", saying="cannot hold a list itself")


def test_a_list_of_chip_files_sweeps(fewread, tmp_path):
    (tmp_path / "plain.yaml").write_text("{tile: 32, noise: 1%}")
    alone = [{"chip": name} | fewread.rows(*TABLE, "--chip", name)[0] for name in ("chip.yaml", "plain.yaml")]
    assert fewread.rows(*TABLE, "--chip", "chip.yaml,plain.yaml") == alone


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("adc-bit: 8", ["c.yaml:1", "Did you mean 'adc-bits'"]),
        ("\nread-energy: 2 nW", ["c.yaml:2", "not an energy"]),
        ("methods: omp", ["c.yaml:1", "'methods' is not an option here"]),
        ("chip: c.yaml", ["c.yaml:1"]),
        ("low-rail: 2", ["c.yaml:1", "must be below"]),
        ("format: 2", ["format"]),
        ("- 1", ["c.yaml:1"]),
    ],
)
def test_a_bad_key_is_refused_by_a_verb_that_would_not_use_it_too(fewread, tmp_path, text, saying):
    (tmp_path / "c.yaml").write_text(text)
    fewread.refuses(*TABLE, "--chip", "c.yaml", saying=saying)


@pytest.mark.parametrize("energy", ["2nJ", "2 nJ", "2000pJ", "0.002uJ", "0.002µJ", "2e-9J", "2e6fJ", "2e-6mJ"])
def test_an_energy_takes_a_unit(fewread, energy):
    small = ("loop", "--tiles", 2, "--tile", 16, "--methods", "full-readout", "--waves", "0")
    assert fewread.rows(*small, "--read-energy", energy) == fewread.rows(*small, "--read-energy", "2e-9")


def test_a_claim_freezes_both_files(fewread, tmp_path, belief):
    belief("ir-drop: 6")
    study = (
        "{kind: table, methods: [bayes], faults: [4], reads: 12, instances: 24, chip: chip.yaml, believed: belief.yaml}"
    )
    clause = "{id: f1, role: report, metric: f1}"
    (tmp_path / "c.yaml").write_text(f"format: 1\nid: c\nclaim: It runs.\nstudy: {study}\nclauses: [{clause}]\n")
    fewread.ok("register", "c.yaml")
    folder = tmp_path / fewread.json("run", "c.yaml")["folder"]
    stored = json.loads((folder / "run.json").read_text())
    assert stored["settings"]["adc-bits"] == "8"
    assert "believed otherwise (ir-drop 6)" in stored["notes"][0]
    belief("ir-drop: 6 # edited")
    fewread.refuses("run", "c.yaml", saying="belief.yaml has changed")


def test_a_right_belief_changes_nothing(fewread, belief):
    assert fewread.ok(*TABLE, "--chip", "chip.yaml", *belief(CHIP)) == fewread.ok(*TABLE, "--chip", "chip.yaml")


def test_wires_that_the_controller_does_not_know_of_hide_the_faults(fewread, belief):
    wired = ("table", "--methods", "omp", "--faults", 8, "--noise", "1%", "--reads", 16, "--instances", 48)
    (right,) = fewread.rows(*wired, "--ir-drop", 100)
    (wrong,) = fewread.rows(*wired, "--ir-drop", 100, *belief("ir-drop: 0"))
    assert float(right["f1"]) > 0.9 > 0.5 > float(wrong["f1"])


@pytest.mark.parametrize(
    "text",
    ["encoding: offset", "high-rail: 0.5", "adc-bits: 3", "age: 1y", "drift: false", "cell: ideal", "ir-drop: 200"],
)
def test_a_belief_changes_the_answer_and_never_the_tile(fewread, belief, text):
    words = ("locate", "--faults", 6, "--reads", 8, "--chip", "chip.yaml")
    right, wrong = fewread.answer(*words), fewread.answer(*words, *belief(text))
    assert [cell["deviation"] for cell in right["truth"]] == [cell["deviation"] for cell in wrong["truth"]]
    assert right | {"truth": 0} != wrong | {"truth": 0}


@pytest.mark.parametrize("verb", ["budget", "loop", "screen"])
def test_a_belief_reaches_every_check(fewread, belief, verb):
    words = (*VERBS[verb][0], "--chip", "chip.yaml", "--format", "csv")
    wrong = fewread(*words, *belief("ir-drop: 900"))
    assert wrong.returncode in (0, 1), wrong.stderr
    assert wrong.stdout != fewread(*words).stdout


def test_a_believed_age_is_the_assumed_age(fewread, belief):
    aged = (*TABLE, "--chip", "chip.yaml")
    assert fewread.ok(*aged, *belief("age: 1y")) == fewread.ok(*aged, "--assumed-age", "1y")


@pytest.mark.parametrize(
    ("flags", "text", "saying"),
    [
        ((), "tile: 32", "holds no belief"),
        ((), "rails: [-1, 1]", "low-rail and high-rail"),
        ((), "drift: false", "without --cell pcm"),
        ((), "ir-drop: [1, 2]", "one value"),
        (("--cell", "pcm"), "drift: false", "under --baseline programmed"),
        (("--forward-only",), "forward-only: false", "refuses transposed reads"),
    ],
)
def test_a_belief_that_could_have_no_effect_is_refused(fewread, belief, flags, text, saying):
    fewread.refuses(*TABLE, *flags, *belief(text), saying=["belief.yaml:1", saying])
