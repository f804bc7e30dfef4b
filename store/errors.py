"""The errors that a command reports in one message, with no traceback."""

import difflib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class RunError(RuntimeError):
    """A run could not go on. The rows it finished are in the store."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    choices = list(valid)
    close = difflib.get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Valid: {', '.join(choices)}.")


@contextmanager
def exit_with_message() -> Iterator[None]:
    """Exit with status 2 on bad input, and 1 when a run or the file system fails."""
    try:
        yield
    except BrokenPipeError:
        raise  # the command-line library ends quietly on this
    except (InputError, RunError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2 if isinstance(error, InputError) else 1) from None
