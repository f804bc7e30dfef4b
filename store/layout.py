"""Where everything in a store lies, and how a file gets there whole."""

import errno
import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from store.errors import InputError
from store.schema import PARTITIONS, TABLES

DEFAULT_PATH = "results"
FORMAT_VERSION = 2
FORMAT_NAME = "spectral-detectability"

FILES = "[!.]*.parquet"  # macOS leaves a `._` file beside each on some disks
# A file with all of a table's columns and no rows. Readers take their schema from the first file
# in order, which this one is, and fail on a pattern that matches none.
SCHEMA_FOLDER, SCHEMA_FILE = "part=+", "+schema.parquet"
EMPTY_FOLDER, EMPTY_FILE = "part=empty", "empty.parquet"  # which version 1 had in its place

# What a file system answers to a call that it does not offer.
UNSUPPORTED = errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL

StorePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Store:
    """A store's folder. `Store.open` checks that it is one; `store.commit.create` makes one."""

    root: Path

    @classmethod
    def at(cls, path: StorePath) -> Store:
        """The store at `path`, or the free place where it could be made."""
        store = cls(Path(path).expanduser().absolute())
        if "\\" in store.root.as_posix():
            raise InputError(f"DuckDB cannot read {store.root}. Use a path with no backslash.")
        # Listed before the marker is looked for, because another process may be creating the store.
        vacant = not store.root.exists() or (
            store.root.is_dir()
            and (
                all(entry.name.startswith(".") for entry in store.root.iterdir())
                or store.scratch.exists()
            )
        )
        if store.exists():
            store.version()
        elif not vacant:
            raise InputError(
                f"{store.root} exists but is not a store: it has no {store.marker.name}. "
                "Point --store at a store, or at a new or empty folder."
            )
        return store

    @classmethod
    def open(cls, path: StorePath) -> Store:
        store = cls.at(path)
        if not store.exists():
            raise InputError(
                f"There is no store at {store.root}. Point --store at one, "
                "or make one with `detectability run`."
            )
        return store

    def exists(self) -> bool:
        return self.marker.is_file()

    def version(self) -> int:
        """Of the format. A store that this release cannot read is refused."""
        try:
            version = int(json.loads(self.marker.read_bytes())["version"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{self.marker} does not give the store's format version. Restore it from a copy."
            ) from error
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.root} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade {FORMAT_NAME}."
            )
        return version

    @property
    def marker(self) -> Path:
        return self.root / "format.json"

    @property
    def views(self) -> Path:
        return self.root / "views.sql"

    @property
    def scratch(self) -> Path:
        """Files being written, out of sight of every reader."""
        return self.root / ".staging"

    @property
    def journal(self) -> Path:
        """There only while some files are being replaced by another."""
        return self.root / "replacing.json"

    @property
    def writer_lock(self) -> Path:
        return self.root / ".lock"

    @property
    def aside(self) -> Path:
        return self.root / "set-aside"

    def tables(self) -> list[str]:
        """This release's, and any that a later one has added."""
        flat = (path.parent.name for path in self.root.glob(f"*/{SCHEMA_FILE}"))
        split = (path.parent.name for path in self.root.glob(f"*/{SCHEMA_FOLDER}"))
        return [*dict.fromkeys([*TABLES, *sorted([*flat, *split])])]

    def is_partitioned(self, table: str) -> bool:
        return (
            table in PARTITIONS if table in TABLES else (self.root / table / SCHEMA_FOLDER).is_dir()
        )

    def pattern(self, table: str) -> str:
        """Of the table's files, relative to the store."""
        return f"{table}/*/{FILES}" if self.is_partitioned(table) else f"{table}/{FILES}"

    def schema_file(self, table: str) -> Path:
        folder = SCHEMA_FOLDER if self.is_partitioned(table) else ""
        return self.root / table / folder / SCHEMA_FILE

    def schema_source(self, table: str) -> Path | None:
        """The file that gives the table's columns, in a store of any version."""
        folder = EMPTY_FOLDER if self.is_partitioned(table) else ""
        places = self.schema_file(table), self.root / table / folder / EMPTY_FILE
        return next(filter(Path.exists, places), None)

    def partition(self, table: str, key: tuple[str, ...]) -> Path:
        """A curve's folder. `part` is no column, since a path key overrides a file's values."""
        text = " ".join(key)
        digest = hashlib.sha256(text.encode()).hexdigest()[:12]
        return self.root / table / f"part={_readable(text)}-{digest}"

    def table_files(self, table: str) -> list[Path]:
        return sorted(self.root.glob(self.pattern(table)))

    def folders(self, table: str, model: str = "") -> list[Path]:
        """With `model`, only the partitions whose names start as its curves' do."""
        pattern = self.pattern(table).replace("/*/", f"/part={_readable(model)}*/", bool(model))
        return sorted({path.parent for path in self.root.glob(pattern)})

    def curve_folders(self, table: str, curves: Iterable[str]) -> list[Path]:
        """By their names alone, so those of other curves may come too."""
        starts = tuple({f"part={_readable(curve + ' ')}" for curve in curves})
        folders = (self.root / table).glob("part=*")
        return sorted(each for each in folders if each.name.startswith(starts))

    def files(self, folder: Path) -> list[Path]:
        """Those that hold rows."""
        return sorted(set(folder.glob(FILES)) - {folder / SCHEMA_FILE, folder / EMPTY_FILE})

    def new_file(self, folder: Path) -> Path:
        return folder / f"{uuid.uuid4().hex}.parquet"

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A temporary path to write to and then `publish`."""
        self.scratch.mkdir(parents=True, exist_ok=True)
        path = self.scratch / f".{uuid.uuid4().hex}.tmp"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def publish(self, staged: Path, destination: Path) -> None:
        """Make a finished file appear all at once, and stay after a power cut."""
        flush(staged)
        destination.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(destination)
        flush(destination.parent)
        if destination.parent != self.root:
            flush(destination.parent.parent)

    def write_text(self, destination: Path, text: str) -> None:
        with self.staging() as staged:
            staged.write_text(text, encoding="utf-8")
            self.publish(staged, destination)


def _readable(text: str) -> str:
    return re.sub(r"[^a-z0-9.]+", "-", text.lower().replace("=", ""))[:60]


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        # Some mounts cannot sync a folder. A rename there is whole all the same.
        if not (path.is_dir() and error.errno in (*UNSUPPORTED, errno.EBADF, errno.EACCES)):
            raise
    finally:
        os.close(descriptor)
