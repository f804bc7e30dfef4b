"""A file's bytes, out of any compression or archive."""

import bz2
import gzip
import io
import lzma
import re
import shlex
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from store.errors import InputError

MOST_BYTES = 2 * 10**9  # once unpacked
MOST_LAYERS = 4
MOST_LISTED = 20
STREAMS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ\0": lzma}
PACKED = re.compile(r"(\.(gz|bz2|xz|zip|tar|tgz))+$", re.I)
# What comes with a network, in an archive or a folder, and is none.
ASIDE = re.compile(r"(^|/)(\.(?!\.?/)|__MACOSX/|(readme|licen[cs]e)[^/]*$)", re.I)
# As KONECT, Netzschleuder, Newman and the Network Repository name the network in their archives.
_NETWORK = re.compile(r"(^|/)(out|edges)\.|\.(edges|gml|graphml|gexf|mtx|net|paj)$", re.I)
_DAMAGE = (
    OSError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    RuntimeError,
)


@dataclass
class Source:
    """`FILE/PART` names a member of an archive, a sheet, an array, or one of several networks."""

    path: Path  # as it was given
    data: bytes
    name: str  # of the innermost file
    part: str  # what no reader has yet looked for

    @classmethod
    def at(cls, path: Path) -> Source:
        if (file := file_of(path)) is None:
            raise InputError(f"There is no file {path}. Check the path.")
        source = cls(path, file.read_bytes(), file.name, "/".join(path.parts[len(file.parts) :]))
        try:
            for _ in range(MOST_LAYERS):
                if not source._unpack():
                    return source
        except InputError:
            raise
        except EOFError:
            raise InputError(f"{path} is cut short. Fetch it again.") from None
        except _DAMAGE as error:
            raise InputError(f"{path} cannot be unpacked: {error}. Fetch it again.") from None
        raise InputError(f"{path} is packed {MOST_LAYERS} times or more. Unpack it first.")

    @property
    def ending(self) -> str:
        return PurePosixPath(PACKED.sub("", self.name)).suffix.lower()

    def text(self) -> str:
        try:
            text = self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise self.not_text(error.start) from None
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def not_text(self, at: int) -> InputError:
        if b"\0" in self.data and not self.data.startswith((b"\xff\xfe", b"\xfe\xff")):
            return InputError(
                f"{self.path} is neither text nor in a format that can be read for this. "
                "Export it as CSV."
            )
        line = self.data.count(b"\n", 0, at) + 1
        return InputError(f"{self.path}, line {line}: this is not UTF-8 text. Save it as UTF-8.")

    def malformed(self, kind: str, cause: object) -> InputError:
        cause = str(cause).strip().rstrip(".")
        return InputError(f"{self.path} is not valid {kind}: {cause}. Mend it, or save it again.")

    def choose[Part](
        self, kind: str, parts: Mapping[str, Part], likely: Iterable[str] = ()
    ) -> Part:
        """The part that the path names, or else the only one, or the only likely one."""
        wanted, self.part = self.part, ""
        if wanted:
            found = [name for name in parts if wanted in (name, name.rpartition("/")[2])]
        else:
            found = [*parts] if len(parts) == 1 else [*likely]
        if len(found) == 1:
            return parts[found[0]]
        if not parts:
            raise InputError(f"{self.path} holds no {kind}. Check that it is the right file.")
        file, listed = file_of(self.path), ", ".join(map(repr, [*parts][:MOST_LISTED]))
        cause = f"has no {kind} {wanted!r}" if wanted else f"holds more than one {kind}"
        example = shlex.quote(f"{file}/{next(iter(found or parts))}")
        raise InputError(f"{file} {cause}. It has {listed}. Name one, as in {example}.")

    def require_no_part(self) -> None:
        if self.part:
            raise InputError(f"There is no file {self.path}. Check the path.")

    def _unpack(self) -> bool:
        """Take off one layer, if there is one."""
        data, packed = self.data, io.BytesIO(self.data)
        if magic := next(filter(data.startswith, STREAMS), None):
            self.data = self._read(STREAMS[magic].open(packed))
        elif data[257:262] == b"ustar":
            with tarfile.TarFile(fileobj=packed) as tar:
                member = self._member({each.name: each for each in tar if each.isfile()})
                self.name, self.data = member.name, self._read(tar.extractfile(member))
        elif data.startswith(b"PK\3\4"):
            if not zipfile.is_zipfile(packed):  # its index comes last
                raise EOFError
            with zipfile.ZipFile(packed) as archive:
                files = {each.filename: each for each in archive.filelist if not each.is_dir()}
                self._limit(sum(each.file_size for each in files.values()))
                if "xl/workbook.xml" in files or all(name.endswith(".npy") for name in files):
                    return False  # a workbook or NumPy's arrays, which their own readers unpack
                entry = self._member(files)
                self.name, self.data = entry.filename, self._read(archive.open(entry))
        return self.data is not data

    def _member[Part](self, files: Mapping[str, Part]) -> Part:
        files = {name.removeprefix("./"): x for name, x in files.items() if not ASIDE.search(name)}
        return self.choose("file", files, filter(_NETWORK.search, files))

    def _read(self, stream: IO[bytes] | None) -> bytes:
        assert stream
        unpacked = io.BytesIO()
        with stream:
            while block := stream.read(2**24):
                self._limit(unpacked.tell() + unpacked.write(block))
        return unpacked.getvalue()

    def _limit(self, size: int) -> None:
        if size > MOST_BYTES:
            raise InputError(
                f"{self.path} unpacks to more than the limit of {MOST_BYTES / 1e9:g} GB. "
                "Unpack it yourself, and give the file that holds the network."
            )


def file_of(path: Path) -> Path | None:
    """The file that the path names, or names a part of."""
    return path if path.is_file() else next(filter(Path.is_file, path.parents), None)
