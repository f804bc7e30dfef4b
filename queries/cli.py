"""What `python -m queries` takes and prints."""

import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from queries import catalog, glossary
from queries.connection import connect, preamble, write_views
from queries.output.export import FORMATS, export
from store import DEFAULT_PATH, InputError, Store

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def query(
    text: Annotated[str | None, typer.Argument(metavar="[SQL]", show_default=False)] = None,
    file: Annotated[Path | None, typer.Option(help="Read the SQL here.", metavar="FILE")] = None,
    format: Annotated[
        str | None,
        typer.Option(help=f"{', '.join(FORMATS)}. Default: --out's ending, or table."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write to this file.", metavar="FILE")] = None,
    describe: Annotated[
        bool, typer.Option("--describe", help="Explain every view, or the one named.")
    ] = False,
    store: Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")] = DEFAULT_PATH,
) -> None:
    """Run SQL on the store's views: the argument, a file, or standard input.

    With none, open DuckDB's own client with the views loaded.

    Example: python -m queries "select * from delta_energy" --format csv
    """
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # so that `| head` ends it quietly
    if describe:
        print(glossary.describe(text, markdown=format == "markdown"))
        return
    opened = Store.open(store)
    with suppress(OSError):  # the store may be read-only
        write_views(store)
    if text is None and file is None and sys.stdin.isatty():
        raise typer.Exit(_shell(opened))
    export(_sql(text, file), out, store, format)


def _sql(text: str | None, file: Path | None) -> str:
    if text is not None and file is not None:
        raise InputError("SQL and --file cannot be combined. Give one of them.")
    if text and text.lower().endswith(".sql") and " " not in text:
        file, text = Path(text), None
    if file is not None and not file.is_file():
        raise InputError(f"There is no file {file}. Check the path.")
    try:
        if text in (None, "-"):
            text = (file.read_bytes() if file else sys.stdin.buffer.read()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The SQL is not UTF-8 text. Save it as UTF-8.") from None
    if not text or not text.strip():
        raise InputError('There is no SQL. Try "from delta_energy", or --describe for the views.')
    return text


def _shell(store: Store) -> int:
    """The connection checks that the views load, and keeps the files in place meanwhile."""
    with connect(store.root), tempfile.TemporaryDirectory() as folder:
        script = preamble(store) + catalog.script(catalog.statements()) + "\n"
        (start := Path(folder, "views.sql")).write_text(script, encoding="utf-8")
        print(f"Views: {', '.join(catalog.descriptions())}.", flush=True)
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the client
        return subprocess.call([sys.executable, "-m", "duckdb_cli", "-init", start])


def main(name: str, arguments: list[str]) -> None:
    app(arguments, prog_name=name)
