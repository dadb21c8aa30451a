import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

SMALL = {"compute": ("--shapes", "20x64x36,8"), "memory": ("--gb", 0.003, "--dwell", 0)}
CLEAN = {"compute": "no-silent-errors", "memory": "no-memory-errors"}


def bodies(path, kind):
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    artifacts = [line.get("testStepArtifact") or line.get("testRunArtifact") or {} for line in lines]
    return [artifact[kind] for artifact in artifacts if kind in artifact]


def measured(path, name):
    return [body["value"] for body in bodies(path, "measurement") if body["name"] == name]


@pytest.fixture(params=["cpu", "cuda", "stand-in"])
def backend(request, fewread):
    flags = ("--backend", "cpu" if request.param == "cpu" else "cuda")
    if request.param == "stand-in":
        fewread.binary = request.getfixturevalue("stand_in").binary
    if request.param == "cuda" and (tried := fewread("screen", "memory", *SMALL["memory"], *flags)).returncode == 2:
        pytest.skip(tried.stderr)
    return flags


@pytest.fixture
def screen(fewread, tmp_path):
    def run(probe, name, *flags):
        fewread.ok("screen", probe, *SMALL[probe], "--out", name, *flags)
        return tmp_path / name

    return run


@pytest.fixture
def interrupt(fewread, tmp_path):
    def run(*flags, stop=signal.SIGINT):
        path = tmp_path / "stopped.jsonl"
        command = [fewread.binary, "screen", *map(str, flags), "--out", path]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            while process.poll() is None and not (path.exists() and "testStepStart" in path.read_text()):
                time.sleep(0.01)
            process.send_signal(stop)
            assert process.wait(timeout=60) == 130
        return path

    return run


@pytest.mark.parametrize("probe", SMALL)
def test_a_probe_passes_clean_and_finds_what_is_injected(screen, backend, probe):
    clean = screen(probe, "clean.jsonl", *backend)
    assert {body["verdict"] for body in bodies(clean, "diagnosis")} == {CLEAN[probe]}
    assert bodies(clean, "measurementSeriesElement") == []
    tested = screen(probe, "tested.jsonl", *backend, "--inject", 5)
    assert {body["verdict"] for body in bodies(tested, "diagnosis")} == {"injection-self-test-pass"}
    found = [body["metadata"] for body in bodies(tested, "measurementSeriesElement")]
    assert len(found) == {"compute": 5 * 8, "memory": 5 * 6}[probe]
    assert all(int(place["bit_mask"], 16).bit_count() == 1 for place in found)
    assert bodies(clean, "testRunEnd") == bodies(tested, "testRunEnd") == [{"status": "COMPLETE", "result": "PASS"}]


def test_streams_follow_the_specification(fewread, screen, interrupt, backend, shared):
    paths = [screen(probe, f"{probe}{n}.jsonl", *backend, "--inject", n) for probe in SMALL for n in (0, 5)]
    paths.append(interrupt("compute", *SMALL["compute"], *backend, "--inject", 40, "--duration", "1h"))
    fewread("screen", "memory", *backend, "--gb", 1e6, "--out", "large.jsonl")
    command = [sys.executable, shared / "tools" / "validate_ocp.py", *paths, fewread.folder / "large.jsonl"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout == "ok\n", done.stderr


@pytest.mark.parametrize("probe", SMALL)
def test_threads_change_no_finding(screen, probe):
    def findings(threads):
        path = screen(probe, "run.jsonl", "--inject", 5, "--threads", threads)
        return [(body["value"], body["metadata"]) for body in bodies(path, "measurementSeriesElement")]

    assert findings(1) == findings(3)


def test_duration_repeats_a_probe(screen, backend):
    assert sum(measured(screen("compute", "c.jsonl", *backend, "--duration", "200ms"), "seconds")) >= 0.2
    start = time.monotonic()
    path = screen("memory", "m.jsonl", *backend, "--duration", "200ms", "--inject", 2)
    assert time.monotonic() - start >= 0.2
    assert measured(path, "caught") == [12 * measured(path, "rounds")[0]]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_stream(interrupt, backend, stop):
    path = interrupt("memory", "--gb", 0.001, "--dwell", "1h", *backend, stop=stop)
    assert [body["symptom"] for body in bodies(path, "error")] == ["interrupted"]
    assert bodies(path, "testRunEnd") == [{"status": "ERROR", "result": "NOT_APPLICABLE"}]


def test_a_failed_allocation_ends_the_stream(fewread, backend, tmp_path):
    done = fewread("screen", "memory", *backend, "--gb", 1e6, "--out", "run.jsonl")
    assert (done.returncode, done.stdout) == (3, "")
    assert "Ask for less" in done.stderr
    assert [body["symptom"] for body in bodies(tmp_path / "run.jsonl", "error")] == ["allocation-failed"]
    assert bodies(tmp_path / "run.jsonl", "testRunEnd") == [{"status": "ERROR", "result": "NOT_APPLICABLE"}]


def test_a_full_disk_is_no_pass(fewread):
    done = fewread("screen", "memory", *SMALL["memory"], "--out", "/dev/full")
    assert (done.returncode, done.stdout) == (3, "")


def test_a_stream_can_go_to_a_device_in_a_closed_folder(fewread):
    assert "PASS" in fewread.ok("screen", "memory", *SMALL["memory"], "--out", os.devnull).upper()


def test_cuda_never_falls_back(fewread):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    fewread.refuses("screen", "compute", "--backend", "cuda", "--out", "run.jsonl", saying="--backend cuda", env=hidden)


def test_the_summary_marks_results_without_a_passed_self_test(fewread, screen, tmp_path):
    def marks(*names):
        return [(row["self_test"], row["publishable"]) for row in fewread.json("screen", "summary", *names)]

    screen("compute", "compute")
    screen("memory", "memory")
    test = screen("compute", "test", "--inject", 5).read_text()
    assert marks("compute", "memory", "test") == [("passed", True), ("missing", False), ("passed", True)]
    assert "Not publishable: 1 of 3" in fewread.ok("screen", "summary", "compute", "memory", "test")
    (tmp_path / "elsewhere").write_text(test.replace('"dutInfoId":"', '"dutInfoId":"other-'))
    (tmp_path / "cut").write_text(test[:-30])
    assert marks("compute", "elsewhere", "cut")[0] == ("missing", False)
    (tmp_path / "failed").write_text(test.replace("self-test-pass", "self-test-fail").replace("PASS", "FAIL"))
    assert marks("compute", "test", "failed")[0] == ("failed", False)


def test_a_damaged_stream_is_never_a_pass(fewread, screen):
    path = screen("compute", "run.jsonl")
    lines = path.read_text().splitlines(keepends=True)
    for kept, problem in [(lines[:-1], "cut short"), (lines[:4] + lines[5:], "missing")]:
        path.write_text("".join(kept))
        (row,) = fewread.rows("screen", "summary", path)
        assert row["verdict"] == "incomplete"
        assert problem in row["problem"]
    path.write_bytes(("\ufeff" + "".join(lines) + "\n").replace("\n", "\r\n").encode())
    assert fewread.rows("screen", "summary", path)[0]["verdict"] == "no-silent-errors"
    for text, saying in [
        ("".join(lines * 2), "second run"),
        ("a,b\n", ":1:"),
        ("", "no testRunStart"),
        ("[" * 999, "nested"),
    ]:
        path.write_text(text)
        fewread.refuses("screen", "summary", path, saying=saying)


AGED = "--cell pcm --age 1y --baseline drift-model"


@pytest.fixture
def tile(fewread, tmp_path):
    """The exit status, the verdict and the stream."""

    def run(*flags, name="tile.jsonl"):
        done = fewread("screen", "tile", *flags, "--out", name)
        (diagnosis,) = bodies(tmp_path / name, "diagnosis")
        return done.returncode, diagnosis["verdict"], tmp_path / name

    return run


@pytest.fixture
def instrument(repository, tmp_path):
    np.save(tmp_path / "w.npy", np.random.default_rng(1).normal(0, 20, (48, 80)))
    command = f"{sys.executable} {repository / 'examples' / 'instrument.py'} w.npy"
    return lambda flags: ("--reference", "w.npy", "--hardware", f"{command} {flags}")


def places(path):
    return [(body["metadata"]["row"], body["metadata"]["col"]) for body in bodies(path, "measurementSeriesElement")]


TILE_VERDICTS = [
    ("", 0, "no-stuck-cells"),
    ("--faults 3", 1, "stuck-cells"),
    ("--faults 2 --fault-pattern rows", 1, "stuck-cells"),
    ("--tile 64 --faults 2000", 1, "not-sparse"),
    (f"{AGED} --tile 64 --assumed-age 1min", 1, "not-sparse"),
    ("--inject 5", 0, "injection-self-test-pass"),
    (f"--inject 5 {AGED} --tile 64 --encoding pair --adc-bits 8 --forward-only", 0, "injection-self-test-pass"),
    ("--inject 5 --tile 64 --baseline last-check", 0, "injection-self-test-pass"),
    ("--inject 5 --faults 3", 1, "injection-self-test-fail"),
    ("--inject 5 --noise 100% --reads 1", 1, "injection-self-test-fail"),
]


@pytest.mark.parametrize(("flags", "status", "verdict"), TILE_VERDICTS)
def test_a_tile_reaches_every_verdict(tile, flags, status, verdict):
    assert tile(*flags.split())[:2] == (status, verdict)


def test_tile_streams_follow_the_specification(tile, interrupt, shared):
    paths = [tile(*flags.split(), name=f"{n}.jsonl")[2] for n, (flags, _, _) in enumerate(TILE_VERDICTS)]
    paths.append(interrupt("tile", "--duration", "1h"))
    command = [sys.executable, shared / "tools" / "validate_ocp.py", *paths]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout == "ok\n", done.stderr


def test_the_screen_finds_the_cells_that_are_stuck(fewread, tile):
    truth = fewread.rows("locate", "--faults", 4, "--noise", "1%", "--instance", 3)
    assert [row["correct"] for row in truth] == ["true"] * 4
    path = tile("--faults", 4, "--instance", 3)[2]
    assert places(path) == [(int(row["row"]), int(row["col"])) for row in truth]
    assert measured(path, "stuck_cells") == [4]


def test_a_pass_says_what_it_rules_out(fewread, tile):
    few, many = (measured(tile("--reads", reads)[2], "detectable_deviation")[0] for reads in (16, 256))
    assert few == pytest.approx(0.33, abs=0.01)  # (5.16 + 3.09) x 1% x sqrt(256 / 16)
    assert many < 0.1
    assert "0.33 of the largest weight or more" in fewread.ok("screen", "tile")
    assert "rules out no fault" in fewread("screen", "tile", "--noise", "100%").stdout
    noisy = tile("--noise", "4%")[2]
    assert measured(noisy, "reads")[0] > 16
    assert measured(noisy, "detectable_share")[0] >= 0.9


def test_a_long_tile_screen_keeps_its_rate_and_plants_at_the_end(tile):
    _, verdict, path = tile("--tile", 32, "--duration", "200ms", "--inject", 2)
    assert verdict == "injection-self-test-pass"
    assert measured(path, "reads") == [16 * measured(path, "rounds")[0]] != [16]


def test_a_tile_needs_the_self_test_of_its_own_kind(fewread, tile):
    tile(name="clean")
    tile("--noise", "2%", name="other")
    tile("--inject", 5, name="test")
    rows = fewread.json("screen", "summary", "clean", "other", "test")
    assert [row["self_test"] for row in rows] == ["passed", "missing", "passed"]


@pytest.mark.parametrize(("faults", "flags"), [(0, ()), (3, ()), (0, ("--inject", 2))])
def test_a_screen_is_charged_every_read_that_the_instrument_did(fewread, instrument, tmp_path, faults, flags):
    done = fewread("screen", "tile", *instrument(f"--faults {faults}"), *flags, "--out", "run.jsonl")
    [first], [later] = (measured(tmp_path / "run.jsonl", name) for name in ("reads", "localization_reads"))
    assert f"instrument: {first + later} reads" in done.stderr
    assert (later > 0) == bool(faults or flags)


def test_a_tile_behind_an_instrument(fewread, tile, instrument, tmp_path):
    assert tile(*instrument("--faults 0"))[:2] == (0, "no-stuck-cells")
    assert tile(*instrument("--faults 0 --noise 0.03"))[:2] == (1, "not-sparse")
    _, verdict, path = tile(*instrument("--faults 3 --truth truth.csv"))
    truth = np.loadtxt(tmp_path / "truth.csv", delimiter=",", skiprows=1)
    assert (verdict, places(path)) == ("stuck-cells", sorted((row, col) for row, col, _ in truth))

    _, verdict, path = tile(*instrument("--faults 3"), "--known", "truth.csv", "--inject", 5)
    assert (verdict, measured(path, "injected_into")) == ("injection-self-test-pass", ["outputs"])
    assert "not to the chip" in bodies(path, "diagnosis")[0]["message"]
    (tmp_path / "places.csv").write_text("row,col\n" + "".join(f"{row:.0f},{col:.0f}\n" for row, col, _ in truth))
    _, verdict, path = tile(*instrument("--faults 3"), "--known", "places.csv")
    assert (verdict, measured(path, "unwatched_cells")) == ("no-stuck-cells", [9])

    done = fewread("screen", "tile", "--reference", "w.npy", "--hardware", "true", "--out", path)
    assert done.returncode == 3
    assert bodies(path, "testRunEnd") == [{"status": "ERROR", "result": "NOT_APPLICABLE"}]


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("comput", "Did you mean 'compute'?"),
        ("compute run.jsonl", "--out"),
        ("compute --gb 1", "--gb: it has no effect"),
        ("compute --inject 50", "--repeats 51"),
        ("compute --shapes 8x8", "MxKxN"),
        ("compute --shapes 8x0x8", "MxKxN"),
        ("compute --shapes 65536", "2^28"),
        ("memory --gb 0", "--gb"),
        ("memory --gb 1e-9 --inject 2000", "only 1024 words"),
        ("memory --out .", "cannot be written"),
        ("memory --noise 2%", "--noise: it has no effect"),
        ("tile --backend cuda", "--backend: it has no effect"),
        ("tile --reads 12", "Give 8 or 16"),
        ("tile --false-alarm-rate 0", "--false-alarm-rate"),
        ("tile --tile 2 --inject 5", "only 4 cells"),
        ("tile --fault-pattern rows", "without --faults"),
        ("tile --reference w.csv", "without --hardware"),
        ("tile --hardware true", "needs --reference"),
        ("tile --hardware true --reference absent.csv --out run.jsonl", "absent.csv"),
        ("tile --hardware true --reference w.csv --faults 3", "--faults: it has no effect with --hardware"),
        ("tile --hardware true --reference w.csv --baseline last-check", "locate --previous"),
        ("summary", "no stream"),
        ("summary absent.jsonl", "absent.jsonl"),
    ],
)
def test_bad_input_is_refused(fewread, words, saying):
    fewread.refuses("screen", *words.split(), saying=saying)
