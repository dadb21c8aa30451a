"""A missing library is named by its package, and the lists of packages agree."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# (name, Debian's packages, conda-forge's), without the row that is for Clang alone.
ROWS = [
    row
    for row in re.findall(
        r'"(?:cmake|pkg-config|library) *\| (\w+)[^|]*\| ([^|]+)\| ([^"]+)"',
        (ROOT / "cmake/Requirements.cmake").read_text(),
    )
    if row[2] != "llvm-openmp"
]


def missing_packages(folder, *words, **environment):
    """Debian's and conda-forge's, from the one error of a configuration that must fail."""
    done = subprocess.run(
        [shutil.which("cmake"), "-G", "Ninja", "-S", ROOT, "-B", folder, *words],
        env={name: value for name, value in (os.environ | environment).items() if value is not None},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode != 0
    assert done.stderr.count("CMake Error") == 1, done.stderr
    commands = ("apt-get install", "conda install -c conda-forge")
    return [set(re.search(f"{command} (.*)", done.stderr)[1].split()) for command in commands]


def test_one_message_names_every_missing_library(tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("HDF5", "pugixml", "Catch2")]
    hidden.append("-DMatio_LIBRARY=OFF")
    # conda's pkg-config searches its own folders whatever the environment says, so this one knows no library.
    finder = tmp_path / "pkg-config"
    finder.write_text('#!/bin/sh\n[ "$1" = --version ] && echo 1.8\n')
    finder.chmod(0o755)
    debian, conda = missing_packages(tmp_path, "-DFEWREAD_TESTS=ON", f"-DPKG_CONFIG_EXECUTABLE={finder}", *hidden)
    assert debian == {
        "libhdf5-dev",
        "libpugixml-dev",
        "catch2",
        "libhwy-dev",
        "libmatio-dev",
        "libutf8proc-dev",
        "libyaml-cpp-dev",
        "libzip-dev",
    }
    assert conda == {"hdf5", "pugixml", "catch2", "libhwy", "libmatio", "libutf8proc", "yaml-cpp", "libzip"}


def test_a_missing_compiler_is_named_with_the_libraries(tmp_path):
    debian, conda = missing_packages(tmp_path, PATH=str(tmp_path), CXX=None, CMAKE_PREFIX_PATH=None)
    assert {"g++", "ninja-build", "pkg-config", "libfmt-dev"} <= debian
    assert {"cxx-compiler", "ninja", "pkg-config", "fmt"} <= conda


def test_the_scripts_install_what_is_required():
    apt = {
        word for name in ("build", "test") for word in (ROOT / f"scripts/packages/apt-{name}.txt").read_text().split()
    }
    conda = set(re.findall(r"- ([\w-]+)", (ROOT / "environment.yml").read_text()))
    assert len(ROWS) > 10
    for _, of_debian, of_conda in ROWS:
        assert set(of_debian.split()) <= apt
        assert set(of_conda.split()) <= conda


def test_no_folder_requires_a_library_of_its_own():
    known = {name for name, _, _ in ROWS} | {"nanobind", "Threads"}  # from pip, and from the C library
    for path in ROOT.glob("*/CMakeLists.txt"):
        if path.parent.name != "bench":
            required = set(re.findall(r"(?:find_package|pkg_check_modules)\((\w+)[^)]*REQUIRED", path.read_text()))
            assert required <= known, f"add {required - known} of {path} to cmake/Requirements.cmake"
