"""Fills a working folder for the fuzz targets: seeds.py FEWREAD FOLDER

It gets the files that the targets use beside their input, and seeds/TARGET. A seed's first byte is its parser's tag.
"""

import base64
import gzip
import hashlib
import io
import json
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "cli"))
from authority import Authority  # noqa: E402

Seeds = dict[str, list[str | bytes]]

FLEET = "unit,time,wear\na,0,0\na,1,2\na,2,3\nb,0,1\nb,1.5,NA\nb,3,7\n"
CLAIM = """id: small
claim: OMP finds two faults.
study: {kind: table, methods: [omp], faults: 2, noise: 2%, tile: 16, instances: 8, reads: 8}
clauses:
  - {id: a, role: pass, metric: f1, where: {method: omp, faults: 2}, compare: ">=", threshold: 0.5}
"""
PAIRED = "metric: reads, where: {method: omp, faults: [1, 4]}, match_on: [faults]"
ABOVE = "compare: '>', threshold: 0.5"
CLAUSES = [
    "role: kill, metric: f1, where: {faults: {'>=': 1, '<': 9}}, aggregate: median, compare: '<', threshold: 2%",
    f"role: pass, {PAIRED}, relative_to: {{method: bayes}}, at_least: 1, {ABOVE}, below_bar: infinite",
    f"role: pass, {PAIRED}, minus: {{method: bayes}}, aggregate: max, within: 9, confidence: 0.9, below_bar: skip",
    f"role: pass, metric: f1, in_every: [method], aggregate: mean, bound: lower, {ABOVE}, cluster: instance",
    "role: report, any_of: [{metric: f1, aggregate: count, compare: '==', threshold: 4, in_any: [faults]}]",
]
SMALL_TABLE = "table --faults 1 --noise 1% --tile 16 --instances 4 --format json"


def fewread(words: str) -> str:
    return subprocess.run([sys.argv[1], *words.split()], stdout=subprocess.PIPE, text=True, check=True).stdout


def read(path: str | Path) -> str:
    return Path(path).read_text(encoding="utf-8")


def text() -> Seeds:
    return {
        "m": ["1.5,2\n-3,4e-2\n", '"";"a";"b"\r\n"x";1,5;2\r\n"y";3;4\r\n', "# w\nTitle\n 0 1\n0 .5 1\n1 2 3\nend\n"],
        "t": [read(ROOT / "data/pcm-reference.csv")[:400], "# a\tb\n1\t2%\n", 'n,ok,s\n1,true,"x\n""y"\nNA,,\'=1\n'],
        "f": ["row,col,deviation,probability\n1,2,0.5,1\n3,,,\n,4,,\n"],
        "w": [FLEET, "wear;unit;date\n1;a;31/01/2024\n2,5;a;01/02/2024 10:00\n", "a 2024-01-01 5%\na 2024-02-01 3%\n"],
        "d": ["2024-01-31T10:20:30.5+02:00", "Jan 31, 2024 1:02 PM", "31.01.24", "Wed Jan 31 10:00:00 2024"],
        "x": ["H100 fp16\n3c00 4000 4200 4400 3f800000\n", "Ada e4m3\n0x38,7e,0 # c\n", "A100 tf32\n7f800000 1 0\n"],
        "i": ["1 -2.5,3e2;+4"],
    }


def tensor_file(shapes: dict[str, list[int]], dtype: str = "F32", size: int = 4) -> tuple[bytes, bytes]:
    header: dict[str, object] = {"__metadata__": {"mean": "0.5,0.5,0.5", "std": "0.2,0.2,0.2"}}
    end = 0
    for name, shape in shapes.items():
        start, end = end, end + size * math.prod(shape)
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}
    return json.dumps(header, separators=(",", ":")).encode(), b"\x3c" * end


WORKBOOK = [
    '<workbook><workbookPr date1904="1"/><sheets><sheet name="w" r:id="a"/></sheets></workbook>',
    (
        '<Relationships><Relationship Id="a" Type="/worksheet" Target="sheet.xml"/><Relationship Type="/styles" '
        'Target="/xl/styles.xml"/><Relationship Type="/sharedStrings" Target="strings.xml"/></Relationships>'
    ),
    '<s><numFmts><f numFmtId="164" formatCode="[h]:mm"/></numFmts><cellXfs><xf numFmtId="14"/><xf/></cellXfs></s>',
    "<sst><si><t>a</t></si><si><r><t>b</t></r></si></sst>",
    (
        '<w><sheetData><row r="2"><c r="B2" t="s"><v>0</v></c><c t="s"><v>1</v></c></row>'
        '<row><c r="B3" s="1"><v>1.5</v></c><c s="1"><f>1+1</f><v>2</v></c></row></sheetData></w>'
    ),
]


def npz_file(npy: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("w.npy", npy)
    return packed.getvalue()


def mat_file() -> bytes:
    """Version 5, with the flags, extents, name and values of one 2 x 3 matrix."""
    array = struct.pack("<8I2H4s2I6d", 6, 8, 6, 0, 5, 8, 2, 3, 1, 1, b"w", 9, 48, *range(6))
    return b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + struct.pack("<2I", 14, len(array)) + array


def tensors() -> Seeds:
    shapes = {"classifier.2.weight": [2, 1], "classifier.2.bias": [2]}
    for layer in ("conv1", "conv2", "res1.0", "res1.1", "conv3", "conv4", "res2.0", "res2.1"):
        shapes[f"{layer}.0.weight"] = [1, 3 if layer == "conv1" else 1, 3, 3]
        shapes |= {f"{layer}.1.{name}": [1] for name in ("weight", "bias", "running_mean", "running_var")}
    kinds = {"F32": 4, "F64": 8, "BF16": 2, "F16": 2, "I8": 1, "U64": 8}
    files = [tensor_file({"w": [2, 3]}, dtype, size) for dtype, size in kinds.items()]
    arrays = [
        (f"{{'descr': '{descr}', 'fortran_order': {order}, 'shape': (2, 1, 3), }}\n".encode(), b"1" * 6 * int(descr[2]))
        for descr, order in [("<f4", False), (">f8", True), ("<f2", False), ("|u1", True), (">i2", False)]
    ]
    whole = [struct.pack("<Q", len(header)) + header + data for header, data in files[:2]]
    whole += [b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header + data for header, data in arrays[:2]]
    return {
        "n": [b"\0".join(array) for array in arrays],
        "s": [b"\0".join(file) for file in files],
        "k": [b"\0".join(tensor_file(shapes))],
        "m": [
            *whole,
            *(gzip.compress(file, 0) for file in whole),
            gzip.compress(b"1.5,2\n"),
            npz_file(whole[2]),
            mat_file(),
        ],
        "x": ["\0".join(WORKBOOK)],
        "i": ['{"weight_map": {"w": "small.safetensors"}}'],
        "c": [bytes(3073), bytes(3074), gzip.compress(bytes(3073))],
    }


def without_comments(yaml: str) -> str:
    return re.sub(r"(?m)^\s*#.*\n| +#.*", "", yaml)


def yaml() -> Seeds:
    summary = (
        "method,faults,reads,f1,meets_bar\nomp,1,8,0.95,true\nomp,4,16,91%,true\nbayes,1,4,1,true\nbayes,4,,0,false\n"
    )
    instances = "method,faults,instance,cluster,reads,f1\n" + "".join(
        f"{method},{faults},{i},{i},{4 + i},0.{9 - i}\n"
        for method in ("omp", "bayes")
        for faults in (1, 4)
        for i in range(3)
    )
    return {
        "y": ["a: &x [1, {b: 'c'}]\nd: *x\ne:\n  <<: {f: 1}\n  g: |\n    h\n"],
        "c": [without_comments(read(file)) for file in sorted((ROOT / "criteria").glob("*.yaml"))],
        "g": [f"id: a\nclaim: b\nclauses:\n- {{id: c, {clause}}}\n\0{summary}\0{instances}" for clause in CLAUSES],
        "d": [without_comments(read(ROOT / "data/pcm.yaml"))],
        "p": [without_comments(read(ROOT / "data/certificate.yaml"))],
        "r": [without_comments(read("record.yaml")), "part: t\nscreens: [tile.jsonl]\nspares: 9\ndeclare: {wear: 1}\n"],
    }


def options() -> Seeds:
    lines = [line for verb in ("table", "budget", "drift", "loop") for line in fewread(f"help {verb}").splitlines()]
    examples = [line.split()[1:] for line in lines if line.strip().startswith("fewread ") and "--data" not in line]
    network = ["--weights", "small.safetensors"]
    commands = [words + (network if words[0] in {"drift", "loop"} else ["--tile", "16"]) for words in examples]
    header, data = tensors()["k"][0].split(b"\0", 1)
    Path("small.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + data)
    return {
        "a": ["\n".join(words) for words in commands] + ["screen\ntile\n--faults=3\n--\n-x"],
        "c": ["table\ntile: 8x4\nfaults: [1, 2]\ncell: pcm\nage: 1y\nscenario: hotspot:2\nweights: normal:0.3\n"],
        "h": ["budget\ntile: 8\ncell: pcm\nage: 1d\nadc-bits: [4, 8]\nread-energy: 2nJ\n\0low-rail: -80%\nage: 2d\n"],
        "d": [f"{row['method']}\n{row['design']}" for row in json.loads(fewread(SMALL_TABLE)) if row["design"]],
        "q": ["1e3", "2.5%", "30d", "100ns", "512x128", "yes", "hotspot:2"],
    }


def ledger() -> Seeds:
    Path("small.yaml").write_text(CLAIM, encoding="utf-8")
    for words in ("register small.yaml", "run small.yaml", "certify --screens tile.jsonl --append"):
        fewread(words)
    fewread("table --methods omp --faults 2 --noise 2% --tile 16 --instances 8 --reads 8 --out table")
    lines = read("ledger/ledger.jsonl").splitlines()
    unsealed = [line[: line.rindex(',"previous":')] for line in lines]
    filing = '"kind":"certificate","payload":{"parts":[{"part":"tile","serial":null,"verdict":"x"}],"certificate":{}}'
    authority = Authority(Path("authority"))
    openssl = ["openssl", "ts", "-config", "openssl.cnf"]
    for words in (
        f"-query -cert -sha256 -digest {hashlib.sha256().hexdigest()} -out query",
        "-reply -queryfile query -token_out -out token",
    ):
        subprocess.run(openssl + words.split(), cwd=authority.folder, capture_output=True, check=True)
    return {
        "l": [f"1 {json.loads(lines[0])['hash']}\n\0{lines[0]}\n"],
        "s": [unsealed[0], "\n".join(unsealed[:3]), '{"format":1,"number":1,"time":"",' + filing],
        "t": [base64.b64encode((authority.folder / "token").read_bytes())],
        "r": [read("table/run.json"), read("locate/run.json")],
        "j": [struct.pack("<3Q", 0, 1, 4) + b"unit" + b"0" * 16],
        "m": [struct.pack("<Q5sQ3s", 5, b"input", 3, b"bad")],
    }


def health() -> Seeds:
    return {
        "s": [read("tile.jsonl")],
        "x": [read("synthetic-gpus.xml")],
        "k": [read("synthetic-dmesg.txt") + "NVRM: Xid (PCI:0000:01:00): 79, x\nlast message repeated 2 times\n"],
        "f": [fewread("locate --faults 2 --tile 16 --format json")],
        "w": [FLEET],
        "c": [json.dumps(json.loads(fewread("certify record.yaml --format json")), separators=(",", ":"))],
    }


def main() -> None:
    folder = Path(sys.argv[2])
    shutil.copytree(ROOT / "examples" / "certificate", folder, dirs_exist_ok=True)
    os.chdir(folder)
    fewread("screen tile --tile 16 --out tile.jsonl")
    fewread("locate --faults 2 --tile 16 --out locate")
    for target in (text, tensors, yaml, options, ledger, health):
        seeds = Path("seeds") / target.__name__
        seeds.mkdir(parents=True)
        for tag, samples in target().items():
            for number, sample in enumerate(samples):
                body = sample.encode() if isinstance(sample, str) else sample
                (seeds / f"{tag}{number}").write_bytes(tag.encode() + body)
    # libFuzzer's dictionary: every flag, and numbers at the edges of their types.
    words = set(re.findall(r"--[a-z][a-z0-9-]+", fewread("help --markdown")))
    words |= {"nan", "inf", "1e308", "1e-320", "-1", "2147483648", "9223372036854775807", "null", "[]", "{}"}
    Path("words").write_text("".join(f'"{word}"\n' for word in sorted(words)), encoding="utf-8")


if __name__ == "__main__":
    main()
