"""What `python -m compute.run` takes and prints. Each part loads its libraries once it runs."""

import typer

from compute.cli.network import network
from compute.cli.sample import sample
from compute.cli.upkeep import audit, statistic

COMMANDS = {command.__name__: command for command in (network, statistic, audit)}


def main(name: str, arguments: list[str]) -> None:
    """Sampling is the command that needs no name."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    if arguments and arguments[0] in COMMANDS:
        app.command()(COMMANDS[arguments[0]])
        app(arguments[1:], prog_name=f"{name} {arguments[0]}")
    else:
        app.command()(sample)
        app(arguments, prog_name=name)
