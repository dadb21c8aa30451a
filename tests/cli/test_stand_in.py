"""The host side of the CUDA backend, against the stand-ins of tests/stand_in. They are no GPU."""

import itertools
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture
def card(fewread, stand_in, tmp_path):
    """Runs the command on a stand-in. Keywords set it up."""
    pixels = np.random.default_rng(1).integers(0, 256, (11, 3073), dtype=np.uint8)
    pixels[:, 0] %= 10
    pixels.tofile(tmp_path / "test_batch.bin")
    np.tile(pixels, (50, 1)).tofile(tmp_path / "data_batch_1.bin")

    def run(*words, **setup):
        settings = {f"STAND_IN_{name.upper()}": str(value) for name, value in setup.items()}
        return stand_in(*words, "--backend", "cuda", env=os.environ | settings)

    return run


@pytest.fixture
def narrow(tmp_path, repository):
    """Words for a network of the bundled one's form with few channels, which also needs padding."""
    from safetensors import safe_open
    from safetensors.numpy import save_file

    with safe_open(repository / "data/cifar10-seed1.safetensors", "np") as file:
        names, metadata = file.keys(), file.metadata()
        tensors = {name: file.get_tensor(name) for name in names}
    kept = {64: 6, 128: 12, 256: 20, 512: 28}
    cut = {name: own[tuple(slice(kept.get(size)) for size in own.shape)] for name, own in tensors.items()}
    save_file({name: np.array(own) for name, own in cut.items()}, tmp_path / "narrow.safetensors", metadata)
    return ["infer", "--data", ".", "--weights", "narrow.safetensors", "--logits", "logits.npy"]


@pytest.mark.parametrize(
    ("flags", "tolerance"),
    [
        ("", 1e-3),
        ("--precision tf32", 0.02),
        ("--precision fp16", 0.02),
        ("--dac-bits 12 --adc-bits 12 --tile 64", 0.05),
    ],
)
@pytest.mark.parametrize("mebibytes", [4, 256], ids=["four batches", "one batch"])
def test_logits_are_the_cpus(fewread, card, narrow, tmp_path, flags, tolerance, mebibytes):
    fewread.ok(*narrow, *(flags.split() if "bits" in flags else []))
    expected = np.load(tmp_path / "logits.npy")
    done = card(*narrow, *flags.split(), "--repeats", 2, mebibytes=mebibytes)
    assert done.returncode == 0 and "stand-in" in done.stdout, done.stderr
    # The images' logits must differ by more than the error, or a mix-up of batches would pass.
    error = abs(np.load(tmp_path / "logits.npy") - expected).max()
    assert error < tolerance and error < np.ptp(expected, axis=0).max() / 4


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_no_failed_call_gives_a_result(card, narrow, tmp_path, precision):
    failed = set()
    for call in itertools.count(1):
        done = card(*narrow, "--images", 2, "--precision", precision, fail=call)
        if "stand-in: failing" not in done.stderr:
            break
        failed.add(re.search("failing (.*)", done.stderr)[1])
        assert done.returncode in (2, 3) and done.stdout == "" and re.search("CUDA|cuBLAS|cuDNN", done.stderr), call
        (tmp_path / "logits.npy").unlink(missing_ok=True)
    assert done.returncode == 0
    assert failed >= {"cudaMalloc", "cudaMemcpy", "a launch", "a kernel", "cublasGemmStridedBatchedEx"}


@pytest.mark.parametrize("ecc", [0, 1])
@pytest.mark.parametrize("probe", ["compute --shapes 8 --types fp16", "memory --gb 0.0001 --dwell 0"])
def test_no_failed_call_lets_a_screen_pass(fewread, card, tmp_path, probe, ecc):
    results = set()
    for call in range(1, 40):
        stream = tmp_path / f"{call}.jsonl"
        done = card("screen", *probe.split(), "--out", stream, fail=call, ecc=ecc)
        if "stand-in: failing" not in done.stderr:
            break
        assert done.returncode in (1, 2, 3), (call, done.stderr)
        if stream.exists():
            fewread.ok("screen", "summary", stream)
            results.add(json.loads(stream.read_text().splitlines()[-1])["testRunArtifact"]["testRunEnd"]["result"])
    assert results == ({"NOT_APPLICABLE", "FAIL"} if ecc else {"NOT_APPLICABLE"})


def test_what_a_card_cannot_do_is_refused_before_any_kernel(card, narrow, repository):
    for words in (narrow, ["screen", "memory", "--out", "m.jsonl"]):
        done = card(*words, capability=70)
        assert done.returncode == 2 and "capability 7.0; the oldest that it serves is 7.5" in done.stderr
    assert "needs an Ampere" in card(*narrow, "--precision", "tf32", capability=75).stderr
    done = card("infer", "--data", ".", "--weights", repository / "data/cifar10-seed1.safetensors", mebibytes=8)
    assert done.returncode == 2 and "no room" in done.stderr


def test_the_packed_check_runs_away_from_the_checkout(stand_in, repository, tmp_path):
    pack = [sys.executable, repository / "scripts/pack_gpu_check.py", "--binary", stand_in.binary, "--out", "c.tar"]
    subprocess.run(pack, cwd=tmp_path, check=True)
    subprocess.run(["tar", "xf", "c.tar"], cwd=tmp_path, check=True)

    def check(**settings):
        command = [sys.executable, "-S", "gpu-check/check.py", "--quick", "--images", "3"]
        environment = {"PATH": os.defpath, "LD_LIBRARY_PATH": str(stand_in.binary.parent), "STAND_IN_MEBIBYTES": "512"}
        done = subprocess.run(command, cwd=tmp_path, env=environment | settings, capture_output=True, text=True)
        return done.returncode, [line.split()[0] for line in done.stdout.splitlines()][:6], done.stdout + done.stderr

    status, verdicts, text = check()
    assert (status, verdicts) == (0, 6 * ["PASS"]), text
    assert check(STAND_IN_CAPABILITY="70")[:2] == (1, 6 * ["FAIL"])
