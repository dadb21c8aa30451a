"""A ready task's data, as users keep it."""

import csv
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from .._core import InputError

Item = TypeVar("Item")
LARGEST_FILE = 1 << 30
"""In bytes, of a text file or of one image."""
MOST_CALIBRATION = 128
IMAGE_SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"}


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` of them, from the whole length, since files are often sorted by label."""
    count = min(count, len(items))
    return [items[n * len(items) // count] for n in range(count)]


def held_out(items: Sequence[Item], where: Path) -> tuple[list[Item], list[Item]]:
    """Those to score, and those for calibration: a fifth, and at most MOST_CALIBRATION."""
    if len(items) < 2:
        raise InputError(f"{where}: holds {len(items)} samples. Give at least one to score and one for calibration.")
    places = set(spread(range(len(items)), min(max(len(items) // 5, 1), MOST_CALIBRATION)))
    return [item for n, item in enumerate(items) if n not in places], [items[n] for n in sorted(places)]


def read_text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path}: is not a file. Give the text as one file.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path}: is over {LARGEST_FILE >> 30} GiB, the limit. Give a part of it.")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path}: is not UTF-8 text. Save it as that.")
    return text


def class_number(label: str, names: Mapping[int, str], where: str) -> int:
    """A label is a class's number, or the name that the model gives it."""
    number = re.fullmatch(r"([0-9]{1,9})(\.0*)?", label.strip())
    found = [
        n for n, name in names.items() if label.strip().casefold() in (name.casefold(), name.casefold().split(",")[0])
    ]
    found = found or ([int(number[1])] if number else [])
    if len(found) != 1 or found[0] not in names:
        raise InputError(
            f"{where}: {label[:60]!r} is not one class of the model. Give a number from 0 to {len(names) - 1}, "
            f"or a name such as {names[0]!r}."
        )
    return found[0]


def _fields(text: str, path: Path) -> list[tuple[int, list[str]]]:
    """Each row with its line. Between tabs a quotation mark is text, unless the whole field is in quotes."""
    first = text.lstrip().partition("\n")[0]
    if "\t" in first:
        quoted = re.compile(r'"((?:[^"]|"")*)"')
        return [
            (
                number,
                [
                    whole[1].replace('""', '"') if (whole := quoted.fullmatch(field)) else field
                    for field in line.split("\t")
                ],
            )
            for number, line in enumerate(text.split("\n"), 1)
        ]
    try:
        reader = csv.reader(
            io.StringIO(text), delimiter=";" if re.search(r';\s*"?[\w.]+"?\s*$', first) else ",", strict=True
        )
        return [(reader.line_num, row) for row in reader]
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: {error}. Check its quotation marks.") from None


def labelled_texts(path: Path, names: Mapping[int, str]) -> list[tuple[str, int]]:
    """From columns named text (or sentence) and label, or from two columns in that order without a heading."""
    rows = [(line, row) for line, row in _fields(read_text(path), path) if any(map(str.strip, row))]
    heading = [name.strip().casefold() for name in rows[0][1]] if rows else []
    texts = [name for name in heading if name in ("text", "sentence")]
    if "label" in heading and len(texts) != 1:
        raise InputError(f"{path}: needs one column named text or sentence beside label. Rename it.")
    text, label = (heading.index(texts[0]), heading.index("label")) if "label" in heading else (0, 1)
    width = len(heading) if "label" in heading else 2
    samples = []
    for line, row in rows["label" in heading :]:
        if len(row) <= max(text, label) or any(map(str.strip, row[width:])):
            raise InputError(f"{path}:{line}: has {len(row)} fields. Give a text and a label, with a tab between them.")
        samples.append((row[text].strip(), class_number(row[label], names, f"{path}:{line}")))
    return samples


class Images:
    """LABEL/FILE in a folder or a zip, optionally below folders for the splits."""

    def __init__(self, path: Path, names: Mapping[int, str]) -> None:
        self._path, self._archive = path, None
        if path.is_dir():
            listed = [
                file.relative_to(path).as_posix() for depth in range(2, 5) for file in path.glob("/".join("*" * depth))
            ]
        elif zipfile.is_zipfile(path):
            self._archive = zipfile.ZipFile(path)
            listed = self._archive.namelist()
        else:
            raise InputError(f"{path}: is neither a folder nor a zip. Give images as LABEL/FILE in one of those.")
        files = [
            file
            for file in sorted(map(PurePosixPath, listed))
            if file.suffix.lower() in IMAGE_SUFFIXES
            and not any(part.startswith((".", "__MACOSX")) for part in file.parts)
        ]

        def split(*folders: str) -> list[PurePosixPath]:
            return next(
                filter(None, ([file for file in files if file.parent.parent.name == name] for name in folders)), []
            )

        self.test, self.calibration = (
            split("test", "val", "validation"),
            spread(split("calibration", "train"), MOST_CALIBRATION),
        )
        if not (self.test and self.calibration):
            self.test, self.calibration = held_out(self.test or files, path)
        labels = sorted({file.parent.name for file in self.test})
        # ImageNet's folders are WordNet's ids, whose order is that of the classes.
        wordnet = len(labels) == len(names) and all(re.fullmatch(r"n[0-9]{8}", label) for label in labels)
        self.classes = {
            label: n if wordnet else class_number(label, names, str(path)) for n, label in enumerate(labels)
        }

    def files(self, chosen: Sequence[PurePosixPath]) -> list[str]:
        return [str(self._path)] if self._archive else [str(self._path / file) for file in chosen]

    def open(self, file: PurePosixPath) -> Any:
        from PIL import Image, ImageOps

        try:
            with self._archive.open(str(file)) if self._archive else (self._path / file).open("rb") as stream:
                return ImageOps.exif_transpose(Image.open(io.BytesIO(stream.read(LARGEST_FILE)))).convert("RGB")
        except (OSError, ValueError, RuntimeError, zipfile.BadZipFile, Image.DecompressionBombError) as error:
            raise InputError(f"{self._path}: {file} cannot be read as an image ({error}). Replace it.") from None
