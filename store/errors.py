"""The errors that a command reports in one message, with no traceback."""

import difflib
from collections.abc import Iterable
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class FileError(InputError):
    """A fault of one network's file, which need not stop the work on others."""


class DamageError(InputError):
    """A file of a store is damaged, foreign, duplicated or missing."""

    def __init__(self, path: Path, kind: str) -> None:
        cause = {
            "foreign": "does not belong where it is",
            "duplicated": "repeats another file's rows, as copying can cause and merging cannot",
        }.get(kind, f"is {kind}")
        super().__init__(
            f"{path} {cause}. Run `detectability store verify --set-aside` on its store, "
            "and then rerun to refill any missing rows."
        )
        self.kind = kind


class RunError(RuntimeError):
    """A run could not go on. The rows it finished are in the store."""


class UserError(RunError):
    """A user's function failed. The message holds its traceback."""

    def at(self, place: str) -> UserError:
        return UserError(f"{self}\nThat was on {place}. Finished rows are kept.")


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    choices = list(valid)
    close = difflib.get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Valid: {', '.join(choices)}.")


def bad_condition(condition: str, error: Exception, columns: Iterable[str]) -> InputError:
    return InputError(
        f"--where {condition!r} cannot be used: {str(error).splitlines()[0]} "
        f'Give a condition on {", ".join(columns)}, such as "k = 5 and delta <= 8".'
    )


def pairs(option: str, given: Iterable[str] | None) -> dict[str, str]:
    """The values of an option that is written NAME=VALUE."""
    found: dict[str, str] = {}
    for each in given or []:
        name, equals, value = each.partition("=")
        if found.setdefault(name, value) != value:
            raise InputError(f"{option} gives {name} twice. Give it once.")
        if not equals:
            raise InputError(f"{option} {each} gives no value. Write {option} {each}=VALUE.")
    return found
