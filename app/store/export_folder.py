"""An export's folder. It appears only once it is whole, and its manifest holds the hash of every table."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from app.errors import InvalidInput
from app.store.model_files import is_name, name_of
from app.store.objects import flush_to_disk

FORMAT = 1
MANIFEST, TABLES, MODELS = "sitecast-export.json", "sitecast-tables", "sitecast-models"


@dataclass(frozen=True)
class Manifest:
    format: int
    schema: str
    exported_at: str
    tables: dict[str, str]  # the SHA-256 of each file
    missing_models: list[str]  # files that the registry cites, and that the store no longer had


@dataclass(frozen=True)
class Export:
    folder: Path
    id: str
    manifest: Manifest

    def model_file(self, name: str) -> bytes:
        path = self.folder / MODELS / name
        if not is_name(name) or not path.is_file() or name_of(data := path.read_bytes()) != name:
            raise not_whole(self.folder, f"the model file {name[:80]!r} is missing or changed")
        return data


def is_export(path: Path) -> bool:
    """Also one that is not whole, whose CSV files must not pass for an archive."""
    return any(os.path.lexists(path / name) for name in (MANIFEST, TABLES))  # False where it may not look


def not_whole(folder: Path, cause: str) -> InvalidInput:
    return InvalidInput(f"{folder} is not a whole export: {cause}. Copy it again, or export again.")


@contextmanager
def drafted_export(path: Path) -> Iterator[Path]:
    draft = path.parent / f".{path.name}.{secrets.token_hex(4)}.unfinished"
    try:
        _refuse_taken(path)
        draft.mkdir(mode=0o700)  # it holds all of a store
        for name in (TABLES, MODELS):
            (draft / name).mkdir()
        yield draft
        flush_to_disk(*draft.rglob("*"), draft)
        _refuse_taken(path)
        draft.rename(path)
        flush_to_disk(path.parent)
    except OSError as error:
        cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror or error
        raise InvalidInput(f"{path} cannot be written ({cause}). Choose another path.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _refuse_taken(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InvalidInput(f"{path} exists, and an export never overwrites. Name a new folder.")


def seal(folder: Path, schema: str, exported_at: str, missing_models: list[str]) -> None:
    manifest = Manifest(FORMAT, schema, exported_at, _hashes(folder), missing_models)
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def open_export(folder: Path) -> Export:
    """Checked against its manifest. No name in the manifest is ever used as a path."""
    try:
        if not (folder / MANIFEST).is_file():
            raise not_whole(folder, f"it has no {MANIFEST}")
        text = (folder / MANIFEST).read_bytes()
        if msgspec.json.decode(text, type=_Format).format != FORMAT:
            raise from_a_later_release(folder)
        manifest, found = msgspec.json.decode(text, type=Manifest), _hashes(folder)
    except msgspec.DecodeError as error:
        raise not_whole(folder, f"{MANIFEST} is not valid ({error})") from error
    except OSError as error:
        raise not_whole(folder, f"it cannot be read ({error.strerror})") from error
    for name in sorted(found.keys() | manifest.tables.keys()):
        if found.get(name) != manifest.tables.get(name):
            raise not_whole(folder, f"the table {name[:80]!r} is missing or changed")
    return Export(folder, hashlib.sha256(text).hexdigest(), manifest)


def from_a_later_release(folder: Path) -> InvalidInput:
    return InvalidInput(f"{folder} was exported by a later release of sitecast. Upgrade, and import it again.")


@dataclass(frozen=True)
class _Format:
    format: int


def _hashes(folder: Path) -> dict[str, str]:
    hashes = {}
    for path in filter(Path.is_file, sorted((folder / TABLES).glob("*.parquet"))):
        with path.open("rb") as file:
            hashes[path.stem] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes
