"""No command loses a measurement."""

import resource
import shlex
import signal
import subprocess
import sys

import h5py
import numpy as np
import pytest
from test_chip import RECORDED, files, record, weights


@pytest.fixture
def hardware(repository, tmp_path):
    np.save(tmp_path / "w.npy", weights())
    script = shlex.join([sys.executable, str(repository / "examples" / "instrument.py"), "w.npy"])
    return ("locate", "--reference", "w.npy", "--hardware", f"touch started; {script}")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def replacing(hardware):
    return [
        ("locate", "--faults", 4, "--tile", 32),
        ("probes", "--tile", "48x80", "--forward", 4, "--seed", 2),
        hardware,
    ]


def test_measured_reads_are_replaced_only_with_overwrite(fewread, hardware, tmp_path):
    for number, words in enumerate(replacing(hardware)):
        folder = tmp_path / f"day{number}"
        folder.mkdir()
        record(folder, weights())
        fewread.refuses(*words, "--out", folder.name, saying=["measured reads", "--overwrite"])
        before = contents(folder)
        fewread.ok(*words, "--out", folder.name, "--overwrite")
        assert contents(folder).get("forward-out.csv") != before["forward-out.csv"]


def test_a_check_of_an_instrument_is_not_replaced_by_the_next(fewread, hardware, tmp_path):
    fewread.ok(*hardware, "--out", "a")
    (tmp_path / "started").unlink()
    record(tmp_path, weights())
    for words in [*replacing(hardware), RECORDED]:
        fewread.refuses(*words, "--out", "a", saying="measured reads")
    fewread.refuses("table", "--tile", 16, "--out", "a", saying="a result of 'locate'")


def test_reads_in_any_format_are_measured_reads(fewread, tmp_path):
    (tmp_path / "a").mkdir()
    np.save(tmp_path / "a/transposed-out.npy", np.ones((2, 4)))
    fewread.refuses("locate", "--faults", 1, "--out", "a", saying="transposed-out.npy")


def test_simulated_reads_may_be_replaced_until_others_take_their_place(fewread, tmp_path):
    for seed in (1, 2):
        fewread.ok("locate", "--faults", 4, "--tile", 32, "--seed", seed, "--out", "a")
    subprocess.run(["touch", "-d", "1 minute", tmp_path / "a/forward-out.csv"], check=True)
    fewread.refuses("locate", "--faults", 4, "--tile", 32, "--out", "a", saying="measured reads")


def test_the_steps_at_a_bench_can_be_repeated(fewread, tmp_path):
    probes = ("probes", "--tile", "48x80", "--forward", 12, "--out", "a")
    fewread.ok(*probes)
    w = weights()
    np.save(tmp_path / "w.npy", w)
    np.savetxt(tmp_path / "a/forward-out.csv", np.loadtxt(tmp_path / "a/forward-in.csv", delimiter=",") @ w.T)
    measured = contents(tmp_path / "a")
    for _ in range(2):
        fewread.ok("locate", "--reference", "w.npy", *files(["forward"], "a"), "--out", "a")
        fewread.ok(*probes)
    assert measured.items() <= contents(tmp_path / "a").items()


def test_no_verb_replaces_its_own_input(fewread, hardware, tmp_path):
    fewread.ok(*hardware, "--out", "a")
    with h5py.File(tmp_path / "a/results.h5", "a") as file:
        file["w"] = weights()
    (tmp_path / "link.npy").symlink_to("w.npy")
    np.save(tmp_path / "b.npy", weights().T)
    for words in [
        ("locate", "--reference", "a/results.h5:w", *hardware[3:], "--out", "a", "--overwrite"),
        (*hardware, "--known", "a/faults.csv", "--out", "a", "--overwrite"),
        (*hardware, "--previous", "a", "--out", "a/../a", "--overwrite"),
        ("locate", "--faults", 1, "--weights", "a/reference.npy", "--out", "a", "--overwrite"),
        ("table", "--weights", "a/results.h5:w", "--out", "a", "--overwrite"),
        ("screen", "tile", "--weights", "w.npy", "--out", "w.npy", "--overwrite"),
        ("screen", "tile", "--weights", "w.npy", "--out", "link.npy"),
        ("mma", "--gpu", "H100", "--input", "fp16", "--a", "w.npy", "--b", "b.npy", "--out", "b.npy"),
    ]:
        fewread.refuses(*words, saying="would replace")


def test_a_stream_replaces_only_a_stream(fewread, tmp_path):
    words = ("screen", "tile", "--tile", 32, "--out", "notes.csv")
    (tmp_path / "notes.csv").write_text("1,2\n")
    fewread.refuses(*words, saying="--overwrite")
    fewread.ok(*words, "--overwrite")
    fewread.ok(*words)


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGKILL])
@pytest.mark.parametrize(("flags", "folder"), [(["--out", "a"], "a"), ([], "unfinished-reads-1")])
def test_each_read_is_on_disk_before_the_next(binary, fewread, hardware, tmp_path, stop, flags, folder):
    script = hardware[-1].removeprefix("touch started; ")
    relay = f'for i in $(seq 11); do read -r line; echo "$line"; done | {script} 2>/dev/null'
    words = [*hardware[:-1], f"{relay}; read -r line; echo waiting >&2; read -r line", *flags]
    with subprocess.Popen([binary, *words], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        process.send_signal(stop)
    assert fewread("locate", "--reference", "w.npy", *files(folder=folder)).stdout.count(" in 11 reads") == 1


def test_a_finished_check_leaves_no_journal(fewread, hardware, tmp_path):
    fewread.ok(*hardware)
    fewread.ok(*hardware, "--out", "a", "--method", "omp")
    assert np.loadtxt(tmp_path / "a/calibration-out.csv", delimiter=",").shape == (8, 48)
    fewread.ok(*hardware, "--out", "a", "--overwrite")
    assert [path.name for path in tmp_path.rglob("*") if path.is_dir()] == ["a"]
    assert not (tmp_path / "a/calibration-out.csv").exists()


@pytest.mark.parametrize("room", [0, 3000, 14000])
def test_a_full_disk_costs_neither_the_map_nor_the_last_check(fewread, hardware, tmp_path, room):
    fewread.ok(*hardware, "--out", "a")
    before = contents(tmp_path / "a")
    done = fewread(
        *hardware,
        *("--seed", 2, "--out", "a", "--overwrite"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, done.stdout.startswith("located: ")) == (3, True)
    assert "not saved" in done.stderr
    assert contents(tmp_path / "a") == before
    kept = contents(tmp_path / "a/unfinished-reads-1")
    assert kept["forward-in.csv"].count(b"\n") == kept["forward-out.csv"].count(b"\n")
    assert (kept["forward-out.csv"].count(b"\n") > 0) == (room > 0)
