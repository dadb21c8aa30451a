"""Matrices and tables as MATLAB, NumPy, spreadsheets and large checkpoints hold them."""

import datetime
import json
import os
import struct
import subprocess
import zipfile

import h5py
import numpy as np
import openpyxl
import pytest
from scipy import io, sparse

W = np.random.default_rng(1).normal(0, 0.3, (14, 9)).astype(np.float32)
FLEET = [("a", 0, 1), ("a", 10, 2.5), ("a", 30, 4.75), ("b", 0, 0), ("b", 20, 1.5), ("b", 45, 5.5), ("b", 50, 6)]


def locate(source):
    return "locate", "--weights", source, "--faults", 0, "--noise", "0.1%"


@pytest.fixture
def read(fewread, tmp_path):
    """The matrix as fewread takes it."""

    def matrix(source):
        fewread.ok(*locate(source), "--out", "read")
        return np.load(tmp_path / "read" / "reference.npy")

    return matrix


def workbook(path, epoch=None, **sheets):
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def mat73(path, **variables):
    """As MATLAB saves with -v7.3: HDF5 behind a header, with the axes reversed."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, (kind, values) in variables.items():
            file.create_dataset(name, data=values.T, compression="gzip").attrs["MATLAB_class"] = np.bytes_(kind)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file, HDF5 schema 1.00 .".ljust(124) + b"\0\2IM")


def checkpoint(path, filler=0):
    """W after a tensor of so many bytes, which takes no room on the disk."""
    tensors = {
        "big": {"dtype": "U8", "shape": [filler], "data_offsets": [0, filler]},
        "w": {"dtype": "F32", "shape": list(W.shape), "data_offsets": [filler, filler + W.nbytes]},
    }
    header = json.dumps(tensors).encode()
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.seek(filler, os.SEEK_CUR)
        file.write(W.tobytes())


WRITERS = {
    "w.npz": lambda path: np.savez(path, w=W),
    "packed.npz": lambda path: np.savez_compressed(path, np.asfortranarray(W)),
    "v5.mat": lambda path: io.savemat(path, {"w": W.astype(float), "label": "chip 3"}),
    "v7.mat": lambda path: io.savemat(path, {"w": W}, do_compression=True),
    "v73.mat": lambda path: mat73(path, w=("double", W.astype(float)), label=("char", np.uint16([[65, 66]]))),
    "w.xlsx": lambda path: workbook(path, w=W.tolist()),
    "w.safetensors": checkpoint,
}


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "w.safetensors"])
def test_every_format_gives_the_same_matrix(read, tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert read(name).tobytes() == W.tobytes()


@pytest.mark.parametrize("name", ["w-v5.mat", "w-v73.mat", "w.npz", "w.xlsx"])
def test_files_from_elsewhere_equal_their_npy(read, shared, name):
    assert read(shared / "cases" / name).tobytes() == read(shared / "cases" / "w.npy").tobytes()


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_file_is_refused(fewread, tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    whole = path.read_bytes()
    for size in np.random.default_rng(2).integers(140, len(whole) - 120, 8):
        path.write_bytes(whole[:size])
        fewread.refuses(*locate(name + ("" if name == "packed.npz" else ":w")), saying=name)


def test_a_name_picks_one_of_several(fewread, read, tmp_path):
    np.savez(tmp_path / "m.npz", W=-W, w=W)
    io.savemat(tmp_path / "m.mat", {"W": -W, "w": W, "chip": {"size": 3, "tile": {"g": 2 * W}}})
    workbook(tmp_path / "m.xlsx", other=(-W).tolist(), w=W.tolist())
    for name in ("m.npz", "m.mat", "m.xlsx"):
        fewread.refuses(*locate(name), saying=[f"{name}:NAME", "'w'"])
        fewread.refuses(*locate(f"{name}:v"), saying="'v'")
        assert np.array_equal(read(f"{name}:w"), W)
    assert np.array_equal(read("m.mat:chip.tile.g"), 2 * W)


def test_a_matlab_tensor_keeps_its_axes(read, tmp_path):
    kernels = np.random.default_rng(3).integers(-99, 99, (8, 2, 3, 4)).astype(np.int16)
    io.savemat(tmp_path / "v5.mat", {"k": kernels})
    mat73(tmp_path / "v73.mat", k=("int16", kernels))
    for name in ("v5.mat", "v73.mat"):
        assert np.array_equal(read(name), kernels.reshape(8, -1))


def test_what_is_no_plain_matrix_is_named(fewread, tmp_path):
    io.savemat(tmp_path / "m.mat", {"c": W * 1j, "s": sparse.csc_array(W.astype(float))})
    sparse.save_npz(tmp_path / "s.npz", sparse.csr_array(W))
    workbook(tmp_path / "f.xlsx", w=[[1, 2], [3, "=A1+1"]])
    workbook(tmp_path / "hole.xlsx", w=[[1.5, 2, 3], [3, None, 4], [1, 2, 0.5]])
    archive = zipfile.ZipFile(tmp_path / "bomb.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("w.npy", "w") as member:
        for _ in range(513):
            member.write(bytes(1 << 20))
    causes = {"m.mat:c": "complex", "m.mat:s": "sparse", "s.npz": "sparse", "f.xlsx": "never calculated"}
    for source, cause in (causes | {"hole.xlsx": "hole.xlsx:2", "bomb.npz": "512 MiB"}).items():
        fewread.refuses(*locate(source), saying=cause)


def test_a_sheet_may_have_a_title_labels_and_margins(read, tmp_path):
    header = [None, None, *(f"in {n}" for n in range(W.shape[1]))]
    rows = [[None, f"out; {n}", *row] for n, row in enumerate(W.tolist())]
    workbook(tmp_path / "w.xlsx", w=[[], [None, "Chip 3, after baking"], [], header, *rows])
    assert np.array_equal(read("w.xlsx"), W)


@pytest.mark.parametrize("epoch", [None, datetime.datetime.fromisoformat("1904-01-01")])
def test_a_table_in_a_sheet_keeps_its_dates_and_percentages(fewread, tmp_path, epoch):
    start = datetime.datetime.fromisoformat("2024-02-20T06:30")
    rows = [(unit, start + datetime.timedelta(days=time), wear / 100) for unit, time, wear in FLEET]
    (tmp_path / "f.csv").write_text("".join(f"{unit},{time},{100 * wear:g}%\n" for unit, time, wear in rows))
    book = workbook(tmp_path / "f.xlsx", epoch, fleet=[("unit", "time", "wear"), *rows], notes=[["none"]])
    for (cell,) in book["fleet"]["C2:C8"]:
        cell.number_format = "0.00%"
    book.save(tmp_path / "f.xlsx")
    plain, sheet = (fewread.json("wear", name, "--threshold", "10%") for name in ("f.csv", "f.xlsx:fleet"))
    assert sheet["time_unit"] == "days"
    assert sheet["quantiles"] == plain["quantiles"]


def test_fault_lists_and_metrics_come_from_sheets(fewread, tmp_path):
    workbook(tmp_path / "b.xlsx", faults=[("row", "col"), (1, 2), (3, 4)], metrics=[("f1", "ok"), (0.95, True)])
    measured = fewread.json("certify", "--fault-map", "b.xlsx:faults", "--out", "c")["measured"]
    assert measured["stuck_cells"]["value"] == 2
    fewread.ok("certify", "--replay", "c/certificate.json")
    clause = {"id": "a", "role": "pass", "metric": "f1", "where": {"ok": True}, "compare": "==", "threshold": 0.95}
    (tmp_path / "c.yaml").write_text(json.dumps({"id": "x", "claim": "A claim.", "clauses": [clause]}))
    assert fewread.json("grade", "c.yaml", "--metrics", "b.xlsx:metrics")["verdict"] == "PASS"


def test_one_tensor_of_a_large_shard_takes_little_memory(fewread, read, tmp_path):
    checkpoint(tmp_path / "model-2.safetensors", 5_000_000_000)
    index = tmp_path / "model.safetensors.index.json"
    index.write_text(json.dumps({"weight_map": {"w": "model-2.safetensors", "v": "model-1.safetensors"}}))
    for source in ("model-2.safetensors:w", f"{index.name}:w"):
        assert np.array_equal(read(source), W)
        # The shell starts small, where a child of this process would begin with its peak.
        script = '"$@" >/dev/null; exec python3 -c "from resource import *; print(getrusage(RUSAGE_CHILDREN)[2])"'
        words = ["sh", "-c", script, "sh", fewread.binary, *map(str, locate(source))]
        assert 0 < int(subprocess.run(words, cwd=tmp_path, capture_output=True, check=True).stdout) < 200_000  # KiB
    fewread.refuses(*locate(f"{index.name}:v"), saying=["model-1.safetensors", "missing"])


@pytest.mark.parametrize(
    ("before", "after", "keep"),
    [
        ([1110 + np.arange(14), 1.7e9 + 0.003 * np.arange(14)], [], "3-11"),
        ([4096 + 16 * np.arange(14)], [], "2-10"),
        ([0.25 * np.arange(14)], [], "2-10"),
        ([], [1.7e12 + np.arange(14)], "1-9"),
    ],
)
def test_addresses_and_times_are_not_taken_for_weights(fewread, tmp_path, before, after, keep):
    np.savetxt(tmp_path / "map.csv", np.column_stack([*before, W, *after]), "%.13g", "\t")
    fewread.refuses(*locate("map.csv"), saying=["an address or a time", f"cut -f {keep}"])


def test_the_latest_form_of_hdf5_is_read_or_named(fewread, read, tmp_path):
    with h5py.File(tmp_path / "w.h5", "w", libver="latest") as file:
        file.create_dataset("w", data=W, compression="gzip")
    if fewread(*locate("w.h5")).returncode == 0:
        assert np.array_equal(read("w.h5"), W)
    else:
        fewread.refuses(*locate("w.h5"), saying="libver='latest'")


def test_a_few_outliers_do_not_make_the_rails_a_unit_error(fewread, tmp_path):
    random = np.random.default_rng(4)
    reference = random.uniform(2, 40, (32, 32))
    reference[3, 4] = 63
    probes = random.choice([-1.0, 1.0], (24, 32))
    for name, values in {"w": reference, "in": probes, "out": random.normal(probes @ reference.T, 0.5)}.items():
        np.save(tmp_path / f"{name}.npy", values)
    words = ("locate", "--reference", "w.npy", "--forward-in", "in.npy", "--forward-out", "out.npy", "--rails")
    done = fewread(*words, "0,41")
    assert (done.returncode, "1 of its cells far beyond the rails" in done.stderr) == (0, True)
    fewread.refuses(*words, "0,4.1", saying="same units")


CLAIM = """id: cut
claim: "No cut of this text
  is read as less, \\"whatever\\" it holds."
study: {kind: table, methods: [omp], faults: [4],
  noise: ['4%'], reads: 4}
clauses:
  - role: pass
    metric: f1
    compare: '>='
    threshold: 0
    id: 'any

      one'
  - {id: floor, role: kill, metric: f1, compare: "<", threshold: 0.9}
"""
CONFIG = 'methods: [omp,\n  "bayes"]\nweights: "normal:0.3"\nnoise: [\n  1%\n  ]\n'


def open_cuts(text):
    """Each start of the text that ends within quotes or brackets."""
    quote, depth = "", 0
    for at, sign in enumerate(text):
        if quote:
            quote = "" if sign == quote and text[at - 1] != "\\" else quote
        elif sign in "'\"":
            quote = sign
        else:
            depth += (sign in "[{") - (sign in "]}")
        if quote or depth:
            yield text[: at + 1]


@pytest.mark.parametrize(("words", "text"), [(["register", "--check"], CLAIM), (["table", "--config"], CONFIG)])
def test_yaml_that_is_cut_within_quotes_or_brackets_is_refused_with_its_line(fewread, tmp_path, words, text):
    for cut in open_cuts(text):
        for ending in ("", "\n", "\r\n  "):
            (tmp_path / "f.yaml").write_text(cut + ending)
            message = fewread.refuses(*words, "f.yaml", saying="not valid YAML")
            assert 1 <= int(message.split(":")[2]) <= cut.count("\n") + 2


def test_an_open_quote_is_named_where_it_opens(fewread, tmp_path):
    (tmp_path / "f.yaml").write_text(CLAIM)
    fewread.ok("register", "--check", "f.yaml")
    (tmp_path / "f.yaml").write_text(CLAIM.replace("one'", "one"))
    fewread.refuses("register", "f.yaml", saying=["f.yaml:11:", "never closed"])
