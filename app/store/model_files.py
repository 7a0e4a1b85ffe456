"""Model files, each named by the SHA-256 of its content and written whole before any registry row cites it."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from app.errors import ModelFileDamaged
from app.learn.flags import Flags
from app.learn.heat.model import HeatModel
from app.learn.methods.base import Correction
from app.learn.methods.registry import METHODS, method_of
from app.learn.model import Model
from app.learn.past_errors import PastErrors
from app.learn.ranges import Range
from app.store import packing
from app.store.objects import Objects

FORMAT = 1
_KEPT_IN_MEMORY = 48  # about 2 MB each in use; enough that shared models stay while a fleet's own pass through
_ERRORS_KEPT_IN_MEMORY = 10_000  # they are small, and a zone reads those of all its members


@dataclass(frozen=True)
class _Content:
    format: int
    method: str
    correction: msgspec.Raw  # its shape depends on the method
    range: Range
    flags: Flags
    shared_file: str | None
    errors: PastErrors | None = None


@dataclass(frozen=True)
class _Errors:
    errors: PastErrors | None = None


@dataclass(frozen=True)
class _HeatContent:
    format: int
    heat: HeatModel


class ModelFiles:
    """A file that is missing or changed is `ModelFileDamaged`. A store that does not answer is `StoreUnavailable`."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = folder  # on disk, or the URL of one in an object store
        self._objects = Objects(folder)
        self.load = lru_cache(_KEPT_IN_MEMORY)(self._load)
        self.load_heat = lru_cache(_KEPT_IN_MEMORY)(self._load_heat)
        self.load_errors = lru_cache(_ERRORS_KEPT_IN_MEMORY)(self._load_errors)

    def save(self, model: Model, shared_file: str | None) -> str:
        correction = msgspec.Raw(packing.encode(model.correction))
        content = _Content(FORMAT, model.method, correction, model.range, model.flags, shared_file, model.errors)
        return self.write(packing.pack(content))

    def save_heat(self, model: HeatModel) -> str:
        return self.write(packing.pack(_HeatContent(FORMAT, model)))

    def write(self, data: bytes) -> str:
        """Even if it is there: that mends a damaged one, and makes a stray one new again."""
        self._objects.put(name := name_of(data), data)
        return name

    def check(self, name: str, *, heat: bool = False) -> None:
        """Read it afresh: what this process holds in memory is of no use to the others, or after a restart."""
        afresh = ModelFiles(self.folder)
        (afresh.load_heat if heat else afresh.load)(name)

    def remove(self, name: str) -> None:
        if is_name(name):
            self._objects.remove(name)

    def age(self, name: str) -> float:
        return self._objects.age(name)

    def remove_drafts(self) -> None:
        self._objects.remove_drafts()

    def missing(self, names: Collection[str]) -> set[str]:
        return self._objects.missing(names)

    def sizes(self) -> dict[str, int]:
        """The bytes of each file that is there, by name."""
        return {name: size for name, size in self._objects.sizes().items() if is_name(name)}

    def read(self, name: str) -> bytes:
        remedy = "Restore it from a backup, or retrain."
        data = self._objects.get(name) if is_name(name) else None
        if data is None:
            raise ModelFileDamaged(f"The model file {name} cannot be read (it is missing). {remedy}")
        if name_of(data) != name:
            raise ModelFileDamaged(f"The model file {name} does not match its hash. {remedy}")
        return data

    def _load_errors(self, name: str) -> PastErrors | None:
        try:
            return packing.unpack(self.read(name), _Errors).errors
        except msgspec.ValidationError as error:
            raise _foreign(name) from error

    def _load_heat(self, name: str) -> HeatModel:
        try:
            content = packing.unpack(self.read(name), _HeatContent)
        except msgspec.ValidationError as error:
            raise _foreign(name) from error
        if content.format != FORMAT:
            raise _foreign(name)
        return content.heat

    def _load(self, name: str) -> Model:
        data, foreign = self.read(name), _foreign(name)
        try:
            content = packing.unpack(data, _Content)
            if content.format != FORMAT or content.method.partition("+")[0] not in METHODS:
                raise foreign
            correction: Correction = packing.decode(content.correction, method_of(content.method).correction)
        except msgspec.ValidationError as error:
            raise foreign from error
        shared = self.load(content.shared_file) if content.shared_file else None
        return Model(content.method, correction, content.range, content.flags, shared, errors=content.errors)


def _foreign(name: str) -> ModelFileDamaged:
    return ModelFileDamaged(f"The model file {name} was written by another release of sitecast. Retrain.")


def name_of(data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()}.model"


def is_name(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{64}\.model", text))
