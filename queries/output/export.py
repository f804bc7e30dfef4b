"""Write a query's result as a file or to standard output, without holding all of it."""

import os
import shutil
import sys
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path

import duckdb

from queries import catalog
from queries.connection import connection_for, snapshot
from queries.output import typeset
from queries.sources import Curves
from store import DEFAULT_PATH, InputError, Store
from store.errors import unknown
from store.layout import StorePath

COPY_OPTIONS = {"csv": "format csv", "json": "format json, array true", "parquet": "format parquet"}
FORMATS = ("table", *COPY_OPTIONS, "markdown", "latex")
ENDINGS = {"": "table", "txt": "table", "md": "markdown", "tex": "latex"}
TABLE_ROWS = 200


def format_for(out: Path | None, format: str | None) -> str:
    ending = out.suffix[1:].lower() if out else ""
    format = format or ENDINGS.get(ending, ending)
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if out and out.is_dir():
        raise InputError(f"{out} is a folder. Name a file.")
    if format == "parquet" and out is None and sys.stdout.isatty():
        raise InputError("Parquet is binary. Add --out FILE, or redirect the output.")
    return format


def export(
    text: str,
    out: StorePath | None,
    store: StorePath = DEFAULT_PATH,
    format: str | None = None,
    parameters: Sequence[object] = (),
    curves: Curves = None,
) -> None:
    """Run a query and write its result. The format follows the file's ending unless it is given."""
    path = None if out is None else Path(out).expanduser()
    format = format_for(path, format)
    with connection_for(text, store, curves) as connection:
        if (result := connection.sql(text, params=list(parameters) or None)) is not None:
            write(result, format, path)


def export_views(
    out: StorePath, store: StorePath = DEFAULT_PATH, format: str = "csv"
) -> list[Path]:
    """Write every view as a file in a folder, for those who have no DuckDB."""
    if format not in COPY_OPTIONS:
        raise unknown("format for a folder", format, COPY_OPTIONS)
    folder = Path(out).expanduser()
    if folder.resolve().is_relative_to(Store.open(store).root.resolve()) or folder.is_file():
        raise InputError(f"{out} is a file, or lies in the store. Name a folder elsewhere.")
    paths = [folder / f"{view}.{format}" for view in catalog.descriptions()]
    with snapshot(store) as connection:
        for path in paths:
            write(connection.table(path.stem), format, path)
    return paths


def write(result: duckdb.DuckDBPyRelation, format: str, out: Path | None) -> None:
    if format in COPY_OPTIONS:
        rows = _inert(result) if format == "csv" else result
        with whole_file(out) if out else _pipe() as path:
            target = duckdb.ConstantExpression(str(path))
            rows.query(
                "_result", f"copy _result to {target} ({COPY_OPTIONS[format]}, use_tmp_file false)"
            )
    elif out:
        with (
            whole_file(out) as path,
            path.open("w", encoding="utf-8") as file,
            redirect_stdout(file),
        ):
            _print(result, format)
    else:
        _print(result, format)


def _print(result: duckdb.DuckDBPyRelation, format: str) -> None:
    if format == "table":  # DuckDB's own, with every column, and cut to size only on a terminal
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 1_000_000
        result.show(max_rows=TABLE_ROWS, max_width=width, max_col_width=width // 4)
    else:
        batches = ([each.to_pylist() for each in batch] for batch in result.to_arrow_reader(10_000))
        rows = (row for columns in batches for row in zip(*columns, strict=True))
        for line in getattr(typeset, format)(result.columns, rows):
            print(line)


def _inert(result: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    cells = []
    for at, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), 1):
        formula = rf"regexp_matches(#{at}, '^[-=+@\t\r]') and try_cast(#{at} as double) is null"
        cell = f"if({formula}, '''' || #{at}, #{at})" if kind.id == "varchar" else f"#{at}"
        cells.append(duckdb.SQLExpression(cell).alias(name))
    return result.select(*cells)


@contextmanager
def whole_file(out: Path) -> Iterator[Path]:
    """A query that fails leaves no partial file."""
    if out.exists() and not out.is_file():  # a pipe or a device
        yield out
        return
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    partial = out.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        partial.touch()
        yield partial
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _pipe() -> Iterator[Path]:
    """A path that leads to standard output. DuckDB opening that itself would undo a shell's >>."""
    source, sink = os.pipe()

    def forward() -> None:
        with os.fdopen(source, "rb") as file, suppress(BrokenPipeError):
            shutil.copyfileobj(file, sys.stdout.buffer)

    (thread := threading.Thread(target=forward)).start()
    try:
        yield Path(f"/dev/fd/{sink}")
    finally:
        os.close(sink)
        thread.join()
