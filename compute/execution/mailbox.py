"""A way for finished rows to overtake a slow graph in their bundle.

They come again when the bundle ends, and the store drops the second copy.
"""

import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

Send = Callable[[str, bytes], None]  # takes a table's name, and packed rows


def packed(rows: pa.Table) -> bytes:
    """Arrow's own bytes, as Dask misaligns a pickled table."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as stream:
        stream.write_table(rows.combine_chunks())
    return bytes(sink.getvalue())


def unpacked(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data).read_all()


class Mailbox:
    """A folder that this machine's processes share. It is made only when needed."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.gettempdir(), f"detectability-{uuid.uuid4().hex}")

    @property
    def opener(self) -> Callable[[], Send]:
        """What a worker calls, in its task's thread, to get a way to send from any thread."""
        return partial(partial, _drop, self._folder)

    def collect(self) -> Iterator[tuple[str, bytes]]:
        for letter in self._folder.glob("*.arrow"):
            yield letter.name.partition(".")[0], letter.read_bytes()
            letter.unlink()

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def _drop(folder: Path, table: str, rows: bytes) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    draft = folder / f"{table}.{uuid.uuid4().hex}.draft"
    draft.write_bytes(rows)
    draft.rename(draft.with_suffix(".arrow"))
