"""What every command does around its work, from before its libraries load."""

import codecs
import errno
import gc
import io
import os
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

lazy import typer

from store.errors import InputError, RunError

_NO_ROOM = "Free some space, and rerun to resume. What was stored is kept."
_NO_RIGHT = "Check its permissions, or use a place that you can read and write."
REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _NO_ROOM),
    **dict.fromkeys((errno.EROFS, errno.EACCES), _NO_RIGHT),
}
STOPS = signal.SIGINT, signal.SIGTERM  # the second is a batch system's Ctrl-C
MODULES = {"sql": "queries", "report": "reports", "store": "store"}
# Plain help is wrapped to fit the terminal, and its examples can be copied.
TYPER_SETTINGS: dict[str, Any] = {
    "add_completion": False,
    "pretty_exceptions_enable": False,
    "rich_markup_mode": None,
}

_invoked = ["", ""]  # the running command's name, and its whole line
_interrupts: list[Callable[[], object]] = []


def run(target: str, name: str, arguments: list[str]) -> NoReturn:
    """Run `module:function`, or a Typer app, as the command of this name.

    The status is 2 for bad input, 1 for a failure, and 130 if it was stopped.
    """
    stop = _Stop()
    _start_quickly()
    _print_anything()
    _leave_the_current_folder()
    _invoked[:] = name, shlex.join([*name.split(), *arguments])
    try:
        try:
            _app(target)(arguments, prog_name=name)
        finally:
            stop.disarm()
            gc.freeze()  # or the interpreter would sweep every library's objects as it exits
    except BaseException as error:
        # Libraries turn an interrupt into errors of their own, so its kind tells nothing.
        if stop.asked:
            _exit(130, "Stopped. Finished rows are kept; rerun the command to go on.")
        if not isinstance(error, InputError | RunError | OSError):
            raise
        remedy = REMEDIES.get(getattr(error, "errno", 0))
        status = 2 if isinstance(error, InputError) else 1
        _exit(status, f"Error: {error}" + (f". {remedy}" if remedy else ""))
    raise SystemExit(0)


def typed(command: str) -> str:
    """A command of `detectability`, spelt as the one in hand was, for a suggestion."""
    if _invoked[0].startswith("python"):
        return f"python -m {MODULES[command]}"
    return f"detectability {command}"


def command_line() -> str:
    return _invoked[1]


@contextmanager
def on_stop(interrupt: Callable[[], object]) -> Iterator[None]:
    """Call this from another thread if the command is stopped, to end a long native call."""
    _interrupts.append(interrupt)
    try:
        yield
    finally:
        _interrupts.remove(interrupt)


def _app(target: str) -> Any:
    module, _, name = target.partition(":")
    if isinstance(found := getattr(import_module(module), name), typer.Typer):
        return found
    app = typer.Typer(**TYPER_SETTINGS)
    app.command()(found)
    return app


def _start_quickly() -> None:
    """The libraries make many objects as they load, and no garbage."""
    gc.set_threshold(200_000)


def _leave_the_current_folder() -> None:
    """`python -m` looks there first, for this process and its workers, whatever they import."""
    if (here := Path.cwd().resolve()) != Path(__file__).resolve().parent.parent:
        sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]


def _exit(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    raise SystemExit(status) from None


class _Stop:
    """Turns a signal into KeyboardInterrupt, and remembers it."""

    def __init__(self) -> None:
        self.asked, sys.unraisablehook = False, self._raise_again
        for each in (*STOPS, signal.SIGALRM):
            signal.signal(each, self._raise)
        heard, told = os.pipe()
        os.set_blocking(told, False)
        signal.set_wakeup_fd(told)
        threading.Thread(target=self._listen, args=[heard], daemon=True).start()

    def _listen(self, heard: int) -> None:
        """A handler has to wait until the main thread is back in Python, and this does not."""
        while number := os.read(heard, 1):
            for interrupt in [*_interrupts] if number[0] in STOPS else ():
                with suppress(Exception):  # its work may have just ended
                    interrupt()

    def _raise(self, *_: object) -> None:
        self.asked = True
        raise KeyboardInterrupt

    def _raise_again(self, lost: Any) -> None:
        """Python drops an exception that is raised in a finaliser or a callback."""
        if isinstance(lost.exc_value, KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.01)
        else:
            sys.__unraisablehook__(lost)

    def disarm(self) -> None:
        """The work is over, and only the interpreter's own tidying is left to interrupt."""
        signal.setitimer(signal.ITIMER_REAL, 0)
        for each in STOPS:
            signal.signal(each, lambda *_: os._exit(130))


def _print_anything() -> None:
    """ASCII is what an unset locale gives, and Python itself usually takes it for UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            plain = codecs.lookup(stream.encoding).name == "ascii"
            stream.reconfigure(encoding="utf-8" if plain else None, errors="backslashreplace")
