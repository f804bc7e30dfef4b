"""The command `python -m queries`."""

import shutil
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import duckdb
import typer

from queries import catalog
from queries.connection import connection_for
from store import DEFAULT_PATH, InputError, Store
from store.errors import exit_with_message, unknown

COPY_OPTIONS = {"csv": "format csv", "json": "format json, array true", "parquet": "format parquet"}
FORMATS = ("table", *COPY_OPTIONS)
TABLE_ROWS = 200

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    text: Annotated[str | None, typer.Argument(metavar="[SQL]", show_default=False)] = None,
    format: Annotated[
        str | None,
        typer.Option(help=f"{', '.join(FORMATS)}. Default: --out's ending, or table."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write to this file.", metavar="FILE")] = None,
    store: Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")] = DEFAULT_PATH,
) -> None:
    """Run SQL on the store's views. With no SQL, list the views.

    Example: python -m queries "select * from delta_energy" --format csv
    """
    with exit_with_message():
        if format is None:
            ending = out.suffix[1:].lower() if out else ""
            format = "table" if ending in ("", "txt") else ending
        if format not in FORMATS:
            raise unknown("format", format, FORMATS)
        if format == "parquet" and out is None and sys.stdout.isatty():
            raise InputError("Parquet is binary. Add --out FILE, or redirect the output.")
        if text is None or not text.strip():
            Store.open(store)
            for name, description in catalog.descriptions().items():
                print(f"{name:<18} {description.rstrip('.')}")
            print('\nTry: python -m queries "select * from delta_energy"')
            return
        with connection_for(text, store) as connection:
            if (result := connection.sql(text)) is not None:
                _write(result, format, out)


def _write(result: duckdb.DuckDBPyRelation, format: str, out: Path | None) -> None:
    """Write through a temporary file, so that a query that fails leaves no partial output."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "result")
        if format == "table":
            _draw(result, path, fit=out is None and sys.stdout.isatty())
        else:
            target = duckdb.ConstantExpression(str(path))
            result.query("_result", f"copy _result to {target} ({COPY_OPTIONS[format]})")
        if out:
            out.parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as source, out.open("wb") if out else sys.stdout.buffer as sink:
            shutil.copyfileobj(source, sink)


def _draw(result: duckdb.DuckDBPyRelation, path: Path, fit: bool) -> None:
    """DuckDB's own table, with every column, and cut to size only on a terminal."""
    width = shutil.get_terminal_size().columns if fit else 1_000_000
    with path.open("w", encoding="utf-8") as file, redirect_stdout(file):
        result.show(max_rows=TABLE_ROWS, max_width=width)


if __name__ == "__main__":
    app(prog_name="python -m queries")
