"""Names the package of a shared library that is missing."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

# By the start of the library's name: its package in apt and in conda-forge.
PACKAGES = {
    "boost_program_options": ("libboost-program-options-dev", "libboost"),
    "crypto": ("libssl-dev", "openssl"),
    "fmt": ("libfmt-dev", "fmt"),
    "gomp": ("libgomp1", "libgomp"),
    "hdf5": ("libhdf5-dev", "hdf5"),
    "hwy": ("libhwy-dev", "libhwy"),
    "matio": ("libmatio-dev", "libmatio"),
    "mpi": ("libopenmpi-dev", "openmpi"),
    "pugixml": ("libpugixml-dev", "pugixml"),
    "ssl": ("libssl-dev", "openssl"),
    "utf8proc": ("libutf8proc-dev", "libutf8proc"),
    "yaml-cpp": ("libyaml-cpp-dev", "yaml-cpp"),
    "z.": ("zlib1g", "libzlib"),
    "zip": ("libzip-dev", "libzip"),
}


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        missing = re.match(r"lib(\S+\.so\S*): ", str(error))
        for start, (apt, conda) in PACKAGES.items():
            if missing and missing[1].startswith(start):
                raise ImportError(
                    f"fewread needs the library lib{missing[1]}. Install the package {apt} (apt) or {conda} "
                    "(conda-forge). If you have another version of it, install fewread again from its source."
                ) from None
        raise
