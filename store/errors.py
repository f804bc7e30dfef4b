"""The errors that a command reports in one message, with no traceback."""

import difflib
import errno
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_NO_ROOM = "Free some space, and rerun to resume. What was stored is kept."
_NO_RIGHT = "Check its permissions, or use a place that you can read and write."
REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _NO_ROOM),
    **dict.fromkeys((errno.EROFS, errno.EACCES), _NO_RIGHT),
}


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class RunError(RuntimeError):
    """A run could not go on. The rows it finished are in the store."""


class UserError(RunError):
    """A user's function failed. The message holds its traceback."""

    def at(self, place: str) -> "UserError":
        return UserError(f"{self}\nThat was on {place}. Finished rows are kept.")


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    choices = list(valid)
    close = difflib.get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Valid: {', '.join(choices)}.")


def pairs(option: str, given: Iterable[str] | None) -> dict[str, str]:
    """The values of an option that is written NAME=VALUE."""
    found = {}
    for each in given or []:
        name, equals, found[name] = each.partition("=")
        if not equals:
            raise InputError(f"{option} {each} gives no value. Write {option} {each}=VALUE.")
    return found


@contextmanager
def exit_with_message() -> Iterator[None]:
    """Exit with status 2 on bad input, and 1 when a run or the file system fails."""
    try:
        yield
    except BrokenPipeError:
        raise  # the command-line library ends quietly on this
    except (InputError, RunError, OSError) as error:
        remedy = REMEDIES.get(getattr(error, "errno", 0))
        print(f"Error: {error}" + (f". {remedy}" if remedy else ""), file=sys.stderr)
        raise SystemExit(2 if isinstance(error, InputError) else 1) from None
