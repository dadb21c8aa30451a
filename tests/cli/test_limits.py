"""Input past a limit that the docs state is refused before it costs much memory or processor time."""

import gzip
import hashlib
import json
import os
import resource
import struct

import h5py
import pytest

MEBIBYTE = 1 << 20
MATRIX = "locate --faults 1 --weights"
MMA = "mma --gpu H100 --input fp16"


@pytest.fixture
def refuses(fewread):
    """fewread.refuses, within 2 GB of address space and a few seconds of processor time."""
    if b"__asan_init" in fewread.binary.read_bytes():
        pytest.skip("AddressSanitizer reserves terabytes of address space")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000, 2_000_000_000))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    environment = os.environ | {"OMP_NUM_THREADS": "1"}  # each thread reserves a stack and a heap
    return lambda words, saying, **options: fewread.refuses(
        *words.split(), saying=saying, preexec_fn=cap, env=environment, **options
    )


def bomb(mebibytes, unit=b" "):
    """Gzip members in a row are one file."""
    return gzip.compress(unit * (MEBIBYTE // len(unit))) * mebibytes


def npy(shape):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


def safetensors(header):
    return struct.pack("<Q", len(header)) + header.encode()


def objects(count):
    return '{"a":[' + "{}," * count + "{}]}"


def keys(count):
    return json.dumps(dict.fromkeys(range(count), 0))


def aliases():
    return "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(25))


SIZES = [
    (f"{MATRIX} FILE", "w.csv", 512),
    ("table --config FILE", "c.yaml", 4),
    ("register --check FILE", "c.yaml", 4),
    ("wear FILE --threshold 1", "fleet.csv", 256),
    ("fit-device FILE --out device.yaml", "cells.csv", 256),
    ("screen summary FILE", "s.jsonl", 1024),
    ("certify --gpu-report FILE", "gpu.xml", 32),
    ("certify --fault-map FILE", "map.json", 256),
    ("certify --replay FILE", "c.json", 64),
    ("infer --data .", "test_batch.bin", 1024),
    ("report . --out page", "run.json", 16),
]


def test_a_gzipped_checkpoint_gives_what_the_plain_one_does(fewread, repository, tmp_path):
    plain = (repository / "data/tiles.safetensors").read_bytes()
    answers = []
    for content in (plain, gzip.compress(plain, 1)):
        (tmp_path / "w.safetensors").write_bytes(content)
        answers.append(fewread.ok(*MATRIX.split(), "w.safetensors"))
    assert answers[0] == answers[1]


def test_a_checkpoint_has_a_limit_only_where_it_must_be_unpacked(refuses, tmp_path):
    with (tmp_path / "w.safetensors").open("wb") as sparse:
        sparse.truncate(4096 * MEBIBYTE)
    refuses(f"{MATRIX} w.safetensors", "is not a safetensors file")
    (tmp_path / "w.safetensors").write_bytes(bomb(2049))
    refuses(f"{MATRIX} w.safetensors", ["more than 2048 MiB", "limit"])


@pytest.mark.parametrize(("words", "name", "mebibytes"), SIZES)
def test_a_file_past_its_size_is_refused_packed_or_not(refuses, tmp_path, words, name, mebibytes):
    with (tmp_path / name).open("wb") as sparse:
        sparse.truncate(mebibytes * MEBIBYTE + 1)
    refuses(words.replace("FILE", name), [name, "limit"])
    (tmp_path / name).write_bytes(bomb(mebibytes + 1))
    refuses(words.replace("FILE", name), [f"more than {mebibytes} MiB", "limit"])


def test_endless_input_is_refused(refuses):
    refuses(f"{MATRIX} /dev/zero", "limit")
    with open("/dev/zero") as zeros:
        refuses(MMA, "more than", stdin=zeros)


CONTENTS = {
    "npy shape": (f"{MATRIX} FILE", lambda: npy((1 << 31, 1 << 31)), "limit"),
    "npy without values": (f"{MATRIX} FILE", lambda: npy((1 << 14, 1 << 14)), "cut short"),
    "tensor shape": (
        f"{MATRIX} FILE",
        lambda: safetensors('{"w":{"dtype":"F32","shape":[4294967296,4294967296],"data_offsets":[0,0]}}'),
        "limit",
    ),
    "header of objects": (f"{MATRIX} FILE", lambda: safetensors(objects(4_000_000)), "values, the limit"),
    "header of fewer objects": (f"{MATRIX} FILE", lambda: safetensors(objects(500_000)), "not a JSON list of tensors"),
    "wide row": (f"{MATRIX} FILE", lambda: bomb(16, b"1,"), "fields"),
    "open quote": (f"{MATRIX} FILE", lambda: '1,"' + "1\n" * 5 * MEBIBYTE, "close every quote"),
    "rows of a table": ("certify --fault-map FILE", lambda: bomb(16, b"1,2\n"), "rows"),
    "rows of a fleet": ("wear FILE --threshold 1", lambda: bomb(32, b"a,1,2\n"), "limit"),
    "aliases": ("table --config FILE", aliases, "aliases expanded"),
    "deep YAML": ("table --config FILE", lambda: "[" * MEBIBYTE, "limit"),
    "deep YAML blocks": ("table --config FILE", lambda: "- " * MEBIBYTE, "limit"),
    "long YAML list": ("table --config FILE", lambda: "[" + "a," * 300_000, "limit"),
    "deep XML": ("certify --gpu-report FILE", lambda: "<a>" * MEBIBYTE + "</a>" * MEBIBYTE, "nested"),
    "deep map": ("certify --fault-map FILE", lambda: bomb(64, b"["), "nested"),
    "map of objects": ("certify --fault-map FILE", lambda: objects(5_000_000), "values, the limit"),
    "map of fewer objects": ("certify --fault-map FILE", lambda: objects(500_000), "lacks"),
    "keys of a certificate": ("certify --replay FILE", lambda: keys(500_000), "keys, the limit"),
    "screen of objects": ("screen summary FILE", lambda: objects(1_000_000), "values, the limit"),
    "deep run": ("report . --out page", lambda: "[" * (16 * MEBIBYTE), "nested"),
}


@pytest.mark.parametrize("case", CONTENTS)
def test_contents_past_a_limit_are_refused(refuses, tmp_path, case):
    words, make, saying = CONTENTS[case]
    name = "input" if "FILE" in words else "run.json"
    contents = make()
    (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    refuses(words.replace("FILE", name), saying)


@pytest.mark.parametrize("lie", ["shape", "decimals", "columns"])
def test_stored_tables_past_a_limit_are_refused(fewread, refuses, tmp_path, lie):
    fewread.ok("locate", "--faults", 1, "--tile", 16, "--out", "run")
    with h5py.File(tmp_path / "run" / "results.h5", "r+") as file:
        table = file.create_group("more", track_order=True)
        if lie == "shape":
            table.create_dataset("x", shape=(250_000_000,), dtype="f8", chunks=True)
        elif lie == "decimals":
            table.create_dataset("x", data=[1.0]).attrs["decimals"] = "2000000000"
        else:
            table.update({f"x{column}": [1.0] for column in range(301)})
    refuses("report run --out page", "results.h5: is damaged")


def test_a_dataset_of_a_huge_shape_is_refused(refuses, tmp_path):
    with h5py.File(tmp_path / "w.h5", "w") as file:
        file.create_dataset("huge", shape=(1 << 20, 1 << 20), dtype="f4", chunks=(8, 8))[0, 0] = 1
        file.create_dataset("unfilled", shape=(1 << 14, 1 << 14), dtype="f4", chunks=(8, 8))
    refuses(f"{MATRIX} w.h5:huge", "limit")
    refuses(f"{MATRIX} w.h5:unfilled", "never filled")


def test_a_ledger_entry_of_very_many_keys_is_refused(refuses, tmp_path):
    body = f'{{"format":1,"number":1,"time":"","kind":"a","payload":{keys(500_000)},"previous":"{"0" * 64}"'
    digest = hashlib.sha256(body.encode()).hexdigest()
    (tmp_path / "ledger").write_text(f'{body},"hash":"{digest}"}}\n')
    (tmp_path / "ledger.head").write_text(f"1 {digest}\n")
    refuses("certify --find tile --ledger ledger", "entry 1 is not laid out")


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("table --tile 100000", "2 to 4096"),
        ("table --instances 1e9", "from 1 to 5000000"),
        ("table --instances 5000000", "trials"),
        ("table --reads 1e9", "from 1 to 4096"),
        ("table --threads 1e6", "from 0 to 1024"),
        ("budget --max-instances 1e12", "to 5000000"),
        ("drift --methods recalibrate:2000000000", "1 to 5000"),
        ("loop --fault-rate 0.1% --check-interval 1ns", "checks"),
        ("loop --fault-rate 0.1% --check-interval 1d --tiles 1e9 --simulated-tiles 100000", "checks"),
        ("watch --tile 2048 --rails -1,1 --hardware true --state s", "1024"),
        ("watch --tile 64 --rails -1,1 --hardware true --state s --checks 1e12", "to 1000000000"),
        ("commission --reference w.npy --hardware true --out d --repeats 1e9", "from 2 to 1024"),
        ("loop --tile 2", "20000"),
        (
            "table --adc-bits 2,3,4,5,6,7,8,9,10,11,12 --dac-bits 2,3,4,5,6,7,8,9,10,11,12 --ir-drop 1,2,3,4,5,6,7,8,9",
            "1000",
        ),
        ("probes --tile 4096 --forward 1e6 --out probes", "from 0 to 4096"),
        ("screen compute --shapes 1000000", "1 to 65536"),
        ("screen compute --shapes 30000", "2^28"),
        ("infer --data . --images 1e12", "to 1000000"),
    ],
)
def test_an_absurd_size_is_refused(refuses, words, saying):
    refuses(words, saying)
