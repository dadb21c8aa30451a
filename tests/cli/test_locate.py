import runpy

import h5py
import numpy as np
import pytest


def test_the_map_stands_beside_the_truth(fewread):
    result = fewread.json("locate", "--faults", 8, "--noise", "1%", "--method", "omp", "--reads", 24)
    assert (result["status"], result["reads"], result["calibration_reads"], result["f1"]) == ("located", 24, 8, 1)
    for cell, fault in zip(result["cells"], result["truth"], strict=True):
        assert (cell["row"], cell["col"]) == (fault["row"], fault["col"])
        assert cell["deviation"] == pytest.approx(fault["deviation"], rel=0.3)


def test_any_instance_of_a_table_can_be_replayed(fewread, tmp_path):
    flags = ("--faults", 16, "--noise", "2%", "--reads", 6, "--seed", 7)
    fewread.ok("table", *flags, "--methods", "omp", "--instances", 30, "--out", "out")
    with h5py.File(tmp_path / "out" / "results.h5") as file:
        f1 = file["instances/f1"][:]
    for instance in (0, 17, 29):
        assert fewread.answer("locate", *flags, "--method", "omp", "--instance", instance)["f1"] == f1[instance]


@pytest.mark.parametrize(("faults", "reads"), [(4, 12), (16, 12), (64, 16)])
def test_omp_finds_what_numpy_finds_in_the_same_reads(fewread, repository, tmp_path, faults, reads):
    omp = runpy.run_path(repository / "bench" / "numpy_omp.py")["omp"]
    files = [f"--{side}-{end}={side}-{end}.csv" for side in ("forward", "transposed") for end in ("in", "out")]
    hints = ("--method", "omp", "--noise", "1%", "--max-faults", faults)
    for instance in range(12):
        flags = ("--faults", faults, "--reads", reads, "--noise", "1%", "--instance", instance, "--out", ".")
        fewread.ok("locate", "--method", "omp", *flags)
        answer = fewread.json("locate", "--reference", "reference.npy", *files, *hints)
        ours = answer["cells"] + [cell for cell in answer["doubtful"] if cell["withheld"]]
        w = np.load(tmp_path / "reference.npy").astype(float)
        x, rx, y, ry = (
            np.loadtxt(tmp_path / f"{side}-{end}.csv", delimiter=",")
            for side in ("forward", "transposed")
            for end in ("in", "out")
        )
        theirs = omp(x, rx - x @ w.T, y, ry - y @ w, 0.01 * np.abs(w).max(), 2 * faults + 4)
        assert theirs
        assert {(cell["row"], cell["col"]) for cell in ours} == theirs
