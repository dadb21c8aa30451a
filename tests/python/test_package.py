"""The wheel, the types, the manual and the examples."""

import importlib.util
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import write_stubs

import fewread
from fewread._keywords import VERBS


def test_every_verb_is_a_function_with_its_keywords():
    assert {verb.replace("-", "_") for verb in VERBS} - set(fewread.__all__) <= {"tile", "help"}
    assert "max_escape" in inspect.signature(fewread.budget).parameters
    assert "adc_bits: " in fewread.Tile.__init__.__doc__


def test_the_stubs_are_current():
    assert write_stubs.STUB.read_text() == write_stubs.stub(), write_stubs.__doc__


def test_the_stub_of_the_module_lists_what_it_defines(root):
    declared = set(re.findall(r"(?:def|class) (\w+)", (root / "python/fewread/_core.pyi").read_text()))
    parts = (fewread._core, fewread._core.Reader, fewread._core.Reference, fewread._core.Tile)
    assert declared == {name for part in parts for name in vars(part) if not name.startswith("_")}


@pytest.mark.parametrize("page", ["python.md", "tensor-cores.md"])
def test_the_manual_runs(root, python, page):
    blocks = re.findall(
        r"^```python\n(.*?)^```", (root / "docs" / "topics" / page).read_text(), re.MULTILINE | re.DOTALL
    )
    assert blocks
    Path("page.py").write_text("".join(blocks))
    python("page.py")


def test_the_example_decoder_stands_beside_omp(root, python):
    assert re.search(r"^omp .*\npeel +\d+ \(0\.9", python(root / "examples/own_decoder.py"), re.MULTILINE)


@pytest.mark.skipif(not importlib.util.find_spec("aihwkit"), reason="aihwkit is not installed")
def test_the_aihwkit_example(root, python):
    assert "8 of 8 stuck cells and 0 false alarms" in python(root / "examples/aihwkit_tile.py")


def test_a_missing_library_is_named_with_its_package(root):
    shutil.copytree(root / "build/python/fewread", "fewread", ignore=shutil.ignore_patterns("bin", "share"))
    module = next(Path("fewread").glob("_core*.so"))
    module.write_bytes(re.sub(rb"libhwy\.so\.\d", b"libhwy.so.x", module.read_bytes()))
    done = subprocess.run([sys.executable, "-c", "import fewread"], capture_output=True, text=True)
    assert "ImportError: fewread needs the library libhwy.so.x. Install the package libhwy-dev" in done.stderr


def test_a_wheel_works_in_a_new_environment(root, python, command, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    prebuilt = {
        "cmake.source-dir": "tests/python/prebuilt",
        "build.targets": "nothing",
        "cmake.args": "-DFEWREAD_CUDA=OFF",
    }
    settings = [f"--config-settings={key}={value}" for key, value in prebuilt.items()]
    python("-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "--no-index", *settings, root)
    python("-m", "venv", "--without-pip", "env")
    wheel = next(Path().glob(f"fewread-{fewread.__version__}-*.whl"))
    python("-m", "pip", "--python", "env/bin/python", "install", "--no-deps", "--no-index", wheel)
    site = next(Path("env/lib").glob("python*/site-packages")).resolve()
    for folder in Path(np.__file__).parents[1].glob("numpy*"):  # its one dependency, without a download
        os.symlink(folder, site / folder.name)

    flags = ["table", "--methods=omp", "--faults=4", "--instances=24"]
    script = "import fewread; print(fewread.table(methods='omp', faults=4, instances=24).text, end='')"
    for words in (
        ["env/bin/fewread", *flags],
        ["env/bin/python", "-m", "fewread", *flags],
        ["env/bin/python", "-c", script],
    ):
        assert subprocess.check_output(words, text=True) == command(*flags).stdout != ""
    for name in ("py.typed", "_core.pyi", "_options.pyi", "share/fewread/tiles.safetensors"):
        assert (site / "fewread" / name).is_file()
