"""What the classes that a user writes have in common."""

import hashlib
import re
from typing import Any, ClassVar

from ._core import InputError
from ._fingerprint import Fingerprint


class Named:
    """A study knows the class by its name, and a claim by the hash of its source."""

    name: ClassVar[str]
    """In tables and criteria files. By default the class's name, in lower case with dashes."""
    _fingerprint: ClassVar[Fingerprint]

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", cls.__name__.strip("_")).lower()
        cls._fingerprint = Fingerprint(cls)

    def __init__(self, **design: Any) -> None:
        vars(self).update(design)


class Declared:
    """A class as the library reads it."""

    def __init__(self, kind: type[Named]) -> None:
        self.name, self.source = kind.name, kind._fingerprint.text()
        self.hash = hashlib.sha256(self.source.encode()).hexdigest()
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", str(self.name)):
            raise InputError(
                f"{self.name!r} cannot name a method. Start with a letter, then use up to 63 of A-Z, a-z, 0-9, - and _."
            )
