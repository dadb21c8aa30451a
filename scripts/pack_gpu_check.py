#!/usr/bin/env python3
"""Packs fewread, its libraries, a ResNet-9 and a few hundred images, for a check on an offline machine with a GPU."""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FILES = ("bench/inference.py", "scripts/train_resnet9.py", "data/cifar10-seed1.safetensors")
IMAGES = {"test_batch.bin": 400, "data_batch_1.bin": 64}
IMAGE_BYTES = 3073
# NVIDIA's libraries ask for these parts of the C library, which must be of the same release as the rest.
C_LIBRARY_PARTS = ("libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1")
LAUNCHER = """#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
FEWREAD_DATA="$here/data" exec "$here/lib/{loader}" --library-path "$here/lib:$LD_LIBRARY_PATH" "$here/lib/fewread" "$@"
"""


def copy_program(binary: Path, folder: Path) -> None:
    listing = subprocess.run(["ldd", binary], capture_output=True, text=True, check=True).stdout
    libraries = [Path(path) for path in re.findall(r"(/.+) \(0x", listing)]
    libc = next(path for path in libraries if path.name == "libc.so.6")
    (folder / "lib").mkdir(parents=True)
    for library in {*libraries, *(libc.with_name(name) for name in C_LIBRARY_PARTS)}:
        shutil.copy(library, folder / "lib")
    subprocess.run(["strip", "-o", folder / "lib" / "fewread", binary], check=True)
    loader = next(path.name for path in libraries if path.name.startswith("ld-"))
    (folder / "fewread").write_text(LAUNCHER.format(loader=loader))
    (folder / "fewread").chmod(0o755)


def write_images(data: Path | None, folder: Path) -> None:
    folder.mkdir()
    draw = random.Random(1)
    for name, count in IMAGES.items():
        if data is None:
            records = b"".join(bytes([n % 10]) + draw.randbytes(IMAGE_BYTES - 1) for n in range(count))
        else:
            records = (data / name).read_bytes()[: count * IMAGE_BYTES]
        (folder / name).write_bytes(records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder with CIFAR-10's .bin files; without it, images of noise")
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "fewread")
    parser.add_argument("--out", type=Path, default=Path("gpu-check.tar.xz"), help="a .tar.xz or .tar file")
    args = parser.parse_args()
    for needed in [args.binary, *(args.data / name for name in IMAGES if args.data)]:
        if not needed.is_file():
            sys.exit(f"{needed} is missing. Build with scripts/run.sh, and fetch CIFAR-10 with download_cifar.py.")
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place, "gpu-check")
        copy_program(args.binary, folder)
        for name in [*FILES, *(str(path.relative_to(ROOT)) for path in (ROOT / "data").rglob("*.yaml"))]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
        shutil.copy(ROOT / "scripts" / "gpu_check.py", folder / "check.py")
        write_images(args.data, folder / "images")
        with tarfile.open(args.out, "w:xz") if args.out.suffix == ".xz" else tarfile.open(args.out, "w") as archive:
            archive.add(folder, folder.name)
    print(f"{args.out} has {args.out.stat().st_size / 1e6:.1f} MB. On the machine with the GPU, run:")
    print(f"tar xf {args.out.name} && python3 gpu-check/check.py")


if __name__ == "__main__":
    main()
