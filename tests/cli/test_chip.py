"""A user's own chip: probes, recorded reads and the line protocol."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

SIDES = ("forward", "transposed")
STUCK = {(3, 70): 1, (20, 5): -1, (41, 33): 1}


def cells(result):
    return {(cell["row"], cell["col"]) for cell in result["cells"]}


def files(sides=SIDES, folder="."):
    return [f"--{side}-{end}={folder}/{side}-{end}.csv" for side in sides for end in ("in", "out")]


def weights(shape=(48, 80), seed=1):
    w = np.random.default_rng(seed).normal(0, 0.2, shape).clip(-1, 1)
    w[0, 0] = 1
    return w


def record(folder, w, stuck=STUCK, unit=1.0, amplitude=1.0, gain=1.0, seed=2):
    """Saves the reference, and 12 reads each way of Gaussian probes."""
    rng, noise, tile = np.random.default_rng(2), np.random.default_rng([seed, 1]), w.copy()
    for cell, value in stuck.items():
        tile[cell] = value
    np.savetxt(folder / "w.csv", w * unit, delimiter=",")
    for side, matrix in zip(SIDES, (tile, tile.T), strict=True):
        probes = rng.normal(size=(12, matrix.shape[1]))
        outputs = noise.normal(probes @ matrix.T, 0.01 * np.linalg.norm(probes, axis=1, keepdims=True))
        np.savetxt(folder / f"{side}-in.csv", probes * amplitude, delimiter=",")
        np.savetxt(folder / f"{side}-out.csv", outputs * amplitude * unit * gain, delimiter=",")


RECORDED = ("locate", "--reference", "w.csv", *files())


@pytest.fixture
def example(repository, tmp_path):
    """The words that put the example instrument behind --hardware."""
    np.save(tmp_path / "w.npy", weights())
    script = shlex.join([sys.executable, str(repository / "examples" / "instrument.py"), "w.npy"])
    return lambda flags="": ("locate", "--reference", "w.npy", "--hardware", f"{script} --truth truth.csv {flags}")


def visible(folder):
    truth = pd.read_csv(folder / "truth.csv")
    return {(fault.row, fault.col) for fault in truth.itertuples() if abs(fault.deviation) >= 0.1}


def test_probes_are_seeded_signs(fewread, tmp_path):
    def draw(*flags):
        fewread.ok("probes", "--tile", "48x80", "--forward", 5, "--transposed", 3, "--out", "p", *flags)
        return [np.loadtxt(tmp_path / "p" / f"{side}-in.csv", delimiter=",") for side in SIDES]

    forward, transposed = draw()
    assert (forward.shape, transposed.shape, set(forward.flat)) == ((5, 80), (3, 48), {-1, 1})
    assert (draw()[0] == forward).all()
    assert (draw("--seed", 9)[0] != forward).any()
    graded = draw("--family", "graded", "--amplitude", 0.2)[0]
    assert len(set(graded.flat)) > 2
    assert np.abs(graded).max() == pytest.approx(0.2)


@pytest.mark.parametrize("method", ["bayes", "omp"])
@pytest.mark.parametrize(("unit", "amplitude", "gain"), [(1, 1, 1), (1e-9, 0.2, 1), (1e9, 300, 1), (25, 1e-3, -1e-6)])
def test_any_units_work(fewread, tmp_path, method, unit, amplitude, gain):
    w = weights()
    record(tmp_path, w, unit=unit, amplitude=amplitude, gain=gain)
    result = fewread.json(*RECORDED, "--method", method, f"--gain={gain}")
    assert (result["status"], result["reads"], cells(result)) == ("located", 24, set(STUCK))
    assert [cell["deviation"] / unit for cell in result["cells"]] == pytest.approx(
        [value - w[cell] for cell, value in STUCK.items()], abs=0.08
    )


@pytest.mark.parametrize("side", SIDES)
def test_one_direction_is_enough(fewread, tmp_path, side):
    record(tmp_path, weights())
    assert cells(fewread.json("locate", "--reference", "w.csv", *files([side]))) == set(STUCK)


def test_conductances_stick_at_the_given_rails(fewread, tmp_path):
    w = 2 + weights()
    record(tmp_path, w, {(3, 70): 0.5, (20, 5): 3.5})
    result = fewread.json(*RECORDED, "--rails", "0.5,3.5")
    assert [cell["deviation"] for cell in result["cells"]] == pytest.approx([0.5 - w[3, 70], 3.5 - w[20, 5]], abs=0.01)
    fewread.refuses(*RECORDED, "--rails", "-1e-6,1e-6", saying=["--rails", "same units"])


def test_a_simulated_pcm_tile_decodes_alike_as_a_users_chip(fewread):
    tile = ("--encoding", "pair", "--devices-per-cell", 2, "--baseline", "drift-model", "--age", "1y")
    tile += ("--adc-bits", 8, "--adc-range", 12, "--dac-bits", 8)
    simulated = fewread.json("locate", "--faults", 8, "--cell", "pcm", "--reads", 32, *tile, "--out", "a")
    recorded = ("locate", "--reference", "a/reference.npy", *files(folder="a"))
    assert cells(fewread.json(*recorded, *tile)) == cells(simulated) != set()
    assert fewread.json(*recorded, *tile[:4], *tile[6:]) == fewread.json(*recorded, *tile)
    fewread.refuses(*recorded, "--age", "1y", "--baseline", "programmed", saying="no effect")
    fewread.refuses(*recorded, "--baseline", "last-check", saying="--previous")
    fewread.refuses(*recorded, "--adc-bits", 8, saying="--adc-range")


def test_a_clean_tile_and_a_dense_one(fewread, tmp_path):
    record(tmp_path, weights(), {})
    assert fewread.json(*RECORDED)["status"] == "clean"
    np.savetxt(tmp_path / "w.csv", weights(seed=5), delimiter=",")
    done = fewread(*RECORDED, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "not-sparse")


def test_files_as_labs_save_them(fewread, tmp_path):
    record(tmp_path, weights())
    clean = fewread.ok(*RECORDED)
    names = ["w.csv", *(f"{side}-{end}.csv" for side in SIDES for end in ("in", "out"))]
    frames = {name: pd.DataFrame(np.loadtxt(tmp_path / name, delimiter=",")) for name in names}
    for style in ({}, {"sep": ";", "decimal": ","}, {"sep": "\t", "header": False}, {"sep": " ", "index": False}):
        for name, frame in frames.items():
            (tmp_path / name).write_text("# bench 3\n" + frame.to_csv(**style) + "\n")
        assert fewread.ok(*RECORDED) == clean
    np.save(tmp_path / "w.npy", np.asfortranarray(frames["w.csv"]))
    with h5py.File(tmp_path / "w.h5", "w") as file:
        file["tiles/3"] = frames["w.csv"]
    for source in ("w.npy", "w.h5:tiles/3"):
        assert fewread.ok("locate", "--reference", source, *files()) == clean


@pytest.mark.parametrize(
    ("name", "spoil", "saying"),
    [
        ("w.csv", np.transpose, "reference looks transposed"),
        ("forward-out.csv", np.transpose, "file looks transposed"),
        ("forward-out.csv", lambda m: m[:-1], "has 11 reads, but ./forward-in.csv has 12 probes"),
        ("forward-out.csv", lambda m: np.where(m == m[2, 7], np.nan, m), "row 2, column 7"),
        ("forward-out.csv", lambda m: m * 1e6, "--gain"),
        ("forward-in.csv", np.zeros_like, "every entry is 0"),
        ("w.csv", np.zeros_like, "every weight is 0"),
    ],
)
def test_files_that_do_not_fit_are_refused(fewread, tmp_path, name, spoil, saying):
    record(tmp_path, weights())
    np.savetxt(tmp_path / name, spoil(np.loadtxt(tmp_path / name, delimiter=",")), delimiter=",")
    fewread.refuses(*RECORDED, "--out", "out", saying=saying)


def test_a_transposed_square_reference_is_noticed(fewread, tmp_path):
    record(tmp_path, weights((80, 80)))
    np.savetxt(tmp_path / "w.csv", weights((80, 80)).T, delimiter=",")
    fewread.refuses(*RECORDED, saying="transposed reference")


def test_options_without_effect_are_refused_and_hints_remarked(fewread, tmp_path):
    record(tmp_path, weights())
    for flag, value in [("--faults", 3), ("--max-reads", 8), ("--reads", 8), ("--weights", "w.csv")]:
        fewread.refuses(*RECORDED, flag, value, saying=[flag, "no effect"])
    fewread.refuses("locate", "--faults", 3, "--rails", "0,1", saying="no effect")
    fewread.refuses(*RECORDED, "--method", "adaptive", saying="cannot decode recorded reads")
    done = fewread(*RECORDED, "--noise", "50%", "--max-faults", 1)
    assert done.stdout == fewread.ok(*RECORDED)
    assert done.stderr.count("does not use") == 2


def test_later_checks_report_only_new_faults(fewread, tmp_path):
    record(tmp_path, weights())
    fewread.ok(*RECORDED, "--out", "first")
    record(tmp_path, weights(), STUCK | {(9, 9): -1}, amplitude=0.5, seed=3)
    assert cells(fewread.json(*RECORDED, "--previous", "first")) == {(9, 9)}
    assert cells(fewread.json(*RECORDED, "--known", "first/faults.csv", "--out", "second")) == {(9, 9)}
    assert fewread.json(*RECORDED, "--known", "second/faults.csv")["status"] == "clean"
    (tmp_path / "list.csv").write_text("Row;COL\n3;70\n20;\n")
    assert cells(fewread.json(*RECORDED, "--known", "list.csv")) == {(9, 9), (41, 33)}
    (tmp_path / "list.csv").write_text("row,col\n3,70\n48,0\n")
    fewread.refuses(*RECORDED, "--known", "list.csv", saying="list.csv:3")


def test_saving_beside_the_inputs_leaves_them_alone(fewread, tmp_path):
    record(tmp_path, weights())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    fewread.ok(*RECORDED, "--out", ".")
    assert all(path.read_bytes() == content for path, content in before.items())


def test_whole_lines_show_in_csv(fewread, example, tmp_path):
    rows = fewread.rows(*example("--faults 1 --noise 0.001"), "--method", "wei-roth-line")
    assert [(int(row["row"]), row["col"]) for row in rows] == [(row, "") for row, _ in visible(tmp_path)]


@pytest.mark.parametrize(
    ("flags", "counts"),
    [
        (["--max-reads", 20], (20, 0)),
        (["--max-reads", 24, "--method", "omp"], (16, 8)),
        (["--max-reads", 24, "--method", "omp", "--noise", "1%"], (24, 0)),
        (["--method", "full-readout", "--design", "repeats=2"], (160, 8)),
    ],
)
def test_the_instrument_counts_as_we_do(fewread, example, tmp_path, flags, counts):
    done = fewread(*example(), *flags, "--format", "json")
    result = json.loads(done.stdout)
    assert (result["reads"], result["calibration_reads"]) == counts
    assert f"instrument: {sum(counts)} reads" in done.stderr
    assert cells(result) == visible(tmp_path)


def test_the_cap_on_reads_is_hard(fewread, example):
    fewread.refuses(*example(), "--method", "omp", "--max-reads", 8, saying="measuring the noise")
    fewread.refuses(*example(), "--method", "full-readout", "--max-reads", 40, saying="takes 88 reads")
    done = fewread(*example(), "--method", "x-abft", "--max-reads", 10)
    assert (done.returncode, "instrument: 8 reads" in done.stderr) == (2, True)


def test_saved_reads_decode_again_and_serve_as_previous(fewread, example, tmp_path):
    first = fewread.json(*example(), "--amplitude", 0.25, "--out", "a")
    assert fewread.json("locate", "--reference", "a/reference.npy", *files(folder="a"))["cells"] == first["cells"]
    later = fewread.json(*example("--faults 8"), "--previous", "a", "--seed", 5, "--out", "b")
    assert cells(later) == visible(tmp_path) - cells(first)
    assert (tmp_path / "a/forward-in.csv").read_text() == (tmp_path / "b/forward-in.csv").read_text()
    fewread.refuses(*example(), "--previous", "a", "--method", "adaptive", saying="chooses its own probes")
    assert fewread.json(*example(), "--forward-only", "--out", "a", "--overwrite")["method"] == "bayes-forward"
    assert not (tmp_path / "a/transposed-out.csv").exists()


def test_adaptive_needs_at_most_eight_reads(fewread, example, tmp_path):
    scores = []
    for faults in (3, 5, 8, 12, 16, 20, 25, 30, 35, 40):
        np.save(tmp_path / "w.npy", weights((192, 320), faults))
        words = example(f"--faults {faults} --noise 0.03 --seed {faults}")
        done = fewread(*words, "--method", "adaptive", "--max-reads", 8, "--format", "json")
        result, truth = json.loads(done.stdout), visible(tmp_path)
        assert result["reads"] <= 8
        assert f"instrument: {result['reads']} reads" in done.stderr
        scores.append(2 * len(cells(result) & truth) / (len(cells(result)) + len(truth)))
    assert np.mean(scores) >= 0.9


def failing(example, then):
    """An instrument that answers three reads, and runs `then` at the fourth."""
    *words, script = example()
    relay = 'for i in 1 2 3; do read -r line; echo "$line"; done'
    return (*words, f"{relay} | {script} 2>/dev/null; read -r line; {then}")


def has_ended(pid_file):
    state = Path("/proc", pid_file.read_text().strip(), "stat")
    for _ in range(200):
        try:
            if state.read_text().split()[2] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize(
    ("then", "saying"),
    [
        ("exit 7", "ended with status 7"),
        ("echo OVERLOAD", "OVERLOAD"),
        ("echo 1 nan", "output 1"),
        ("echo 1 2", "answered 2 numbers"),
        ("cat /dev/zero", "without a line end"),
        ("trap '' TERM; sleep 100 & echo $! > pid; wait", "no answer within 4 s"),
    ],
)
def test_a_failing_instrument_keeps_the_reads_so_far(fewread, example, tmp_path, then, saying):
    done = fewread(*failing(example, then), "--read-timeout", 4)
    assert (done.returncode, done.stdout) == (2, "")
    assert all(part in done.stderr for part in ("read 4 (forward)", saying, "unfinished-reads-1"))
    assert np.loadtxt(tmp_path / "unfinished-reads-1/forward-out.csv", delimiter=",").shape == (3, 48)
    assert "pid" not in then or has_ended(tmp_path / "pid")


def test_a_failed_check_does_not_replace_the_last_one(fewread, example, tmp_path):
    fewread.ok(*example(), "--out", "a")
    before = (tmp_path / "a/forward-out.csv").read_text()
    assert "a/unfinished-reads-1" in fewread(*failing(example, "exit"), "--out", "a", "--overwrite").stderr
    assert (tmp_path / "a/forward-out.csv").read_text() == before


def test_ctrl_c_ends_the_instrument_and_keeps_the_reads(binary, example, tmp_path):
    words = failing(example, "sleep 100 & echo $! > pid; echo waiting >&2; wait")
    with subprocess.Popen([binary, *words, "--out", "a"], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert len((tmp_path / "a/forward-out.csv").read_text().splitlines()) == 3
    assert has_ended(tmp_path / "pid")


def test_lines_longer_than_a_pipe_do_not_deadlock(fewread, tmp_path):
    np.save(tmp_path / "w.npy", np.ones((2, 4096)))
    (tmp_path / "chatty.py").write_text(
        "import sys\n"
        "while sys.stdin.read(1):\n"
        "    print('#' * 200_000, flush=True)\n"
        "    print(*[sum(map(float, sys.stdin.readline().split()[1:]))] * 2, flush=True)\n"
    )
    flags = ("--method", "omp", "--noise", "1%", "--design", "graded reads=2", "--forward-only", "--amplitude", 1e-3)
    command = shlex.join([sys.executable, "chatty.py"])
    assert fewread.answer("locate", "--reference", "w.npy", "--hardware", command, *flags)["reads"] == 2


def test_the_walk_through_runs(binary, repository, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (repository / "docs" / "topics" / "bench.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "examples").symlink_to(repository / "examples")
    path = os.pathsep.join([str(binary.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    script = "".join(map(textwrap.dedent, blocks))
    output = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, text=True)
    assert re.findall(r"located: (\d+) cells by bayes", output) == ["5", "2", "2"]
    assert "located: 5 cells by adaptive" in output
