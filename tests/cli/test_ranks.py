"""The command under mpirun. Ranks talk through shared memory, and the launcher through the loopback interface."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from test_infer import random_checkpoint, save, write_cifar
from test_resume import contents, lower_level, write_weights

OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
RANK = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
TILE = ("--tile", 64, "--weights", "normal:0.3")
NETWORK = ("--weights", "net.safetensors", "--data", "data", "--calibration-images", 8)
QUICK = ("table", *TILE, "--methods", "omp", "--faults", 4, "--noise", "2%", "--instances", 24)
STUDIES = {
    "table": ("table", *TILE, "--methods", "omp,adaptive", "--faults", "2,8", "--noise", "2%", "--instances", 48),
    "budget": ("budget", *TILE, "--methods", "omp", "--faults", 8),
    "drift": ("drift", *NETWORK, "--scenarios", "iid,hotspot:2", "--ages", "1d,1y", "--methods", "none,subspace"),
    "loop": ("loop", "--tiles", 16, "--tile", 64, "--fault-rate", "0.2%", "--years", 1, "--methods", "oracle,bayes"),
}
CLAIM = """id: shared
claim: OMP works.
study: {kind: table, methods: [omp], faults: [16], noise: [2%], instances: 480}
clauses:
  - {id: good, role: pass, metric: f1, compare: ">=", threshold: 0.5}
"""


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name, value in OPEN_MPI.items():
        monkeypatch.setenv(name, value)


class Launcher:
    def __init__(self, fewread):
        self.fewread = fewread

    def start(self, *words):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(["mpirun", *map(str, words)], cwd=self.fewread.folder, text=True, **pipes)

    def launch(self, *words):
        with self.start(*words) as process:
            try:
                stdout, stderr = process.communicate(timeout=120)
            finally:
                process.terminate()
        return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)

    def ok(self, ranks, *words):
        done = self.launch("-n", ranks, self.fewread.binary, *words)
        assert done.returncode == 0, done.stderr
        return done

    def pair(self, first, second, *words):
        """Two ranks that are started in different ways. Open MPI 5.0.7 crashes on its own syntax for that, A : B."""
        zero, one = (shlex.join(map(str, (*start, *words))) for start in (first, second))
        return self.launch("-n", 2, "sh", "-c", f"[ {RANK} = 0 ] && exec {zero}; exec {one}")

    def stop_midway(self, folder, number, *words, ranks=(0, 1)):
        """Signals the ranks once a unit is on disk. The completed launcher."""
        record = f'echo $$ > "pid{RANK}"; exec "$@"'
        with self.start("-n", 2, "sh", "-c", record, "sh", self.fewread.binary, *words) as process:
            while not any(path.stat().st_size for path in folder.glob("*.journal")):
                assert process.poll() is None, "it ended before it could be stopped"
                time.sleep(0.001)
            for rank in ranks:
                os.kill(int((self.fewread.folder / f"pid{rank}").read_text()), number)
            stdout, stderr = process.communicate(timeout=120)
        return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)


@pytest.fixture(scope="session")
def has_mpi(binary):
    return b"MPI_Init_thread" in binary.read_bytes()


@pytest.fixture
def mpirun(fewread, has_mpi):
    if not shutil.which("mpirun") or not has_mpi:
        pytest.skip("needs mpirun, and a build with MPI")
    return Launcher(fewread)


def refusal(done):
    """The one message of a launch that ended with exit 2. The launcher may add lines of its own."""
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    [message] = [line for line in done.stderr.splitlines() if line.startswith("fewread: ")]
    return message


@pytest.mark.parametrize("study", STUDIES)
def test_ranks_and_resumed_runs_give_the_bytes_of_one_process(fewread, mpirun, tmp_path, study):
    save(tmp_path / "net.safetensors", random_checkpoint())
    write_cifar(tmp_path / "data", np.arange(60) % 10, np.random.default_rng(1).integers(0, 256, (60, 3072)))
    words = STUDIES[study]
    expected = (fewread.ok(*words, "--threads", 1, "--out", "one"), contents(tmp_path / "one"))

    for name, ranks, threads in [("two", 2, 0), ("three", 3, 2)]:
        done = mpirun.ok(ranks, *words, "--threads", threads, "--out", name)
        assert (done.stdout, contents(tmp_path / name)) == expected
        assert "fewread" not in done.stderr

    assert mpirun.stop_midway(tmp_path / "resumed", signal.SIGKILL, *words, "--out", "resumed", ranks=[0]).returncode
    done = mpirun.ok(3, *words, "--out", "resumed")
    assert done.stderr.count("resuming") == 1
    assert "finished units: 0." not in done.stderr
    assert (done.stdout, contents(tmp_path / "resumed")) == expected


@pytest.mark.parametrize(("number", "ranks"), [(signal.SIGTERM, (0, 1)), (signal.SIGINT, (0,)), (signal.SIGTERM, (1,))])
def test_a_signal_to_any_rank_ends_the_run_cleanly(fewread, mpirun, tmp_path, number, ranks):
    words = (*STUDIES["table"], "--out", "out")
    done = mpirun.stop_midway(tmp_path / "out", number, *words, ranks=ranks)
    assert (done.returncode, done.stdout, done.stderr.count("fewread: interrupted.")) == (130, "", 1)
    resumed = fewread(*words)
    assert "resuming" in resumed.stderr
    assert "torn" not in resumed.stderr
    assert resumed.stdout == fewread.ok(*STUDIES["table"])


def test_a_claim_gets_one_entry_and_one_folder(fewread, mpirun, tmp_path):
    (tmp_path / "claim.yaml").write_text(CLAIM)
    mpirun.ok(2, "register", "claim.yaml")
    shutil.copytree(tmp_path / "ledger", tmp_path / "copy")
    elsewhere = ("run", "claim.yaml", "--ledger", "copy/ledger.jsonl", "--runs", "again")
    mpirun.stop_midway(tmp_path / "again", signal.SIGKILL, *elsewhere, ranks=[1])
    shutil.copytree(tmp_path / "copy", tmp_path / "ledger", dirs_exist_ok=True)  # with the seed of that start

    assert mpirun.ok(2, "run", "claim.yaml").stdout.count("This is the counted run") == 1
    kinds = [json.loads(line)["kind"] for line in (tmp_path / "ledger/ledger.jsonl").read_text().splitlines()]
    assert kinds == ["registration", "start", "start", "result"]
    [folder] = (tmp_path / "runs").glob("[!.]*")

    assert "resuming" in fewread(*elsewhere).stderr
    [again] = (tmp_path / "again").glob("[!.]*")
    assert contents(again) == contents(folder)

    fewread.ok("run", "claim.yaml")
    assert mpirun.ok(3, "ledger", "reproduce").stdout.count("identical") == 1
    assert mpirun.ok(2, "ledger", "verify").stdout == fewread.ok("ledger", "verify")


def test_other_verbs_and_bad_input_are_answered_once(fewread, mpirun, tmp_path):
    for words in (("--version",), ("locate", *TILE, "--faults", 2)):
        assert mpirun.ok(2, *words).stdout == fewread.ok(*words)
    for words in (("table", "--fault", 3), ("table", "--weights", "absent.npy", "--out", "out")):
        assert refusal(mpirun.launch("-n", 3, fewread.binary, *words)) + "\n" == fewread.refuses(*words)
    os.mkfifo(tmp_path / "pipe")
    assert "--weights: this is a pipe" in refusal(mpirun.launch("-n", 2, fewread.binary, "table", "--weights", "pipe"))
    assert not (tmp_path / "out").exists()


def test_ranks_that_differ_are_refused(fewread, mpirun, tmp_path):
    ours = [fewread.binary]
    other = Path(shutil.copy(fewread.binary, tmp_path / "other"))
    with other.open("ab") as file:
        file.write(b"\0")
    assert "another build" in refusal(mpirun.pair(ours, [other], *QUICK))
    assert "another command" in refusal(mpirun.pair([*ours, "table"], [*ours, "loop"]))
    assert "rank 1 on" in refusal(mpirun.pair(ours, ["env", "FEWREAD_VECTOR_LEVEL=MMX", *ours], *QUICK))

    write_weights(tmp_path, 1)
    (tmp_path / "node").mkdir()
    apart = (ours, ["env", "-C", tmp_path / "node", *ours], "table", "--weights", "w.npy", "--out", "out")
    assert "w.npy: cannot be read" in refusal(mpirun.pair(*apart))
    write_weights(tmp_path / "node", 2)
    assert "w.npy: is not the same for rank 1" in refusal(mpirun.pair(*apart))
    assert not (tmp_path / "out").exists()


def test_ranks_use_their_lowest_vector_level(fewread, mpirun, tmp_path):
    level = lower_level(fewread)
    fewread.ok(*QUICK, "--out", "one", env=os.environ | {"FEWREAD_VECTOR_LEVEL": level})
    ours, lesser = [fewread.binary], ["env", f"FEWREAD_VECTOR_LEVEL={level}", fewread.binary]
    for name, ranks in {"second": (ours, lesser), "first": (lesser, ours)}.items():
        assert mpirun.pair(*ranks, *QUICK, "--out", name).returncode == 0
        assert contents(tmp_path / name) == contents(tmp_path / "one")


def test_a_launcher_that_the_build_cannot_join_is_refused(fewread, has_mpi):
    launch = os.environ | {"PMI_SIZE": "2", "OMPI_MCA_ess_singleton_isolated": "1"}
    cause = "does not connect them" if has_mpi else "has no MPI"
    fewread.refuses(*QUICK, env=launch | {"PMI_RANK": "0"}, saying=cause)
    second = fewread(*QUICK, env=launch | {"PMI_RANK": "1"})
    assert second.stdout + second.stderr == ""
    fewread.refuses(*QUICK, env=os.environ | {"FEWREAD_MPI": "maybe"}, saying="FEWREAD_MPI")


@pytest.mark.parametrize(
    "variables",
    [
        {"SLURM_JOB_ID": "7", "SLURM_NTASKS": "8", "SLURM_PROCID": "0"},  # a batch script
        {"SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0", "PMIX_RANK": "0"},
        {"OMPI_COMM_WORLD_SIZE": "4", "OMPI_COMM_WORLD_RANK": "3", "FEWREAD_MPI": "off"},
    ],
)
def test_a_lone_process_does_not_start_mpi(fewread, variables):
    fatal_to_mpi = {"OMPI_MCA_pml": "absent"}
    assert fewread.ok(*QUICK, env=os.environ | variables | fatal_to_mpi) == fewread.ok(*QUICK)


def test_the_shell_of_srun_pty_is_no_rank(fewread):
    step = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "40000", "PMI_RANK": "0", "PMI_SIZE": "4"}
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard), os.fdopen(terminal) as stdin:
        assert fewread.ok(*QUICK, env=os.environ | step, stdin=stdin) == fewread.ok(*QUICK)
