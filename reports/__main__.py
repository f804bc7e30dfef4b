"""The command `python -m reports`."""

from pathlib import Path
from typing import Annotated

import typer

from queries import DEFAULT_PATH, InputError, exit_with_message
from reports import page

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    out: Annotated[Path, typer.Option(help="The file to write.", metavar="FILE")] = Path(
        "report.html"
    ),
    store: Annotated[str, typer.Option(help="The store's folder.", metavar="DIR")] = DEFAULT_PATH,
) -> None:
    """Draw the store's results as one HTML file that works offline."""
    with exit_with_message():
        if out.is_dir() or out.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The report is HTML, and {out} is not. Use, say, --out report.html.")
        html = page(store)
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(html, encoding="utf-8")
        print(f"Wrote {out}. Open it in a browser: {out.absolute().as_uri()}")


if __name__ == "__main__":
    app(prog_name="python -m reports")
