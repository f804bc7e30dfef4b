"""What `detectability sql` takes and prints."""

import select
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from queries import catalog, glossary, sources
from queries.connection import connect, views_script, write_views
from queries.output.export import FORMATS, export, export_views
from store import DEFAULT_PATH, InputError, Store


def query(
    text: Annotated[str | None, typer.Argument(metavar="[SQL]", show_default=False)] = None,
    file: Annotated[Path | None, typer.Option(help="Read the SQL here.", metavar="FILE")] = None,
    format: Annotated[
        str | None,
        typer.Option(help=f"{', '.join(FORMATS)}. Default: --out's ending, or table."),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(help="Write to this file, or every view to this folder.", metavar="PATH"),
    ] = None,
    describe: Annotated[
        bool, typer.Option("--describe", help="Explain every view, or the one named.")
    ] = False,
    store: Annotated[
        str, typer.Option(help="The folder of results.", metavar="DIR")
    ] = DEFAULT_PATH,
) -> None:
    """Ask a question of the results in SQL, or save their tables.

    A view is a table that is worked out from the results, such as delta_energy, detection or
    networks. --describe explains each. The SQL is DuckDB's, and comes from the argument, a file or
    standard input. With none, every view is written to the folder --out, or else DuckDB's own
    client opens.

    \b
    Examples:
    detectability sql "select * from delta_energy" --format csv
    detectability sql --out tables
    """
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # so that `| head` ends it quietly
    if describe:
        print(glossary.describe(text, markdown=format == "markdown"))
        return
    opened = Store.open(store)
    with suppress(OSError):  # the store may be read-only
        write_views(store)
    given = text is not None or file is not None
    folder = out is not None and (out.endswith("/") or Path(out).expanduser().is_dir())
    if out and not (given or folder or Path(out).suffix):  # a new folder, unless SQL is piped in
        folder = not select.select([sys.stdin], [], [], 1)[0]
    query = _sql(text, file) if given or not (folder or sys.stdin.isatty()) else ""
    if query.strip():
        export(query, out, store, format)
    elif out and not given and (folder or not Path(out).suffix):
        written = export_views(out, store, format or "csv")
        print(f"Wrote {len(written)} views to {out}. `detectability sql --describe` explains them.")
    elif sys.stdin.isatty() and not (given or out):
        raise typer.Exit(_shell(opened))
    else:
        raise InputError(
            'There is no SQL. Try "from delta_energy", --describe for the views, or --out FOLDER '
            "to write them all."
        )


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
    return text or ""


def _shell(store: Store) -> int:
    """The connection checks that the views load, and keeps the files in place meanwhile."""
    with connect(store.root), tempfile.TemporaryDirectory() as folder:
        script = sources.location(store) + views_script(store)
        (start := Path(folder, "views.sql")).write_text(script, encoding="utf-8")
        print(f"Views: {', '.join(catalog.descriptions())}.", flush=True)
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the client
        return subprocess.call([sys.executable, "-m", "duckdb_cli", "-init", start])
