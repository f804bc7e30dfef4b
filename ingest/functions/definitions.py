"""What a function's own definition says, in a form that no release of Python changes."""

import ast
import bisect
import dis
import linecache
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

_NO_EFFECT = ("annotation", "returns", "type_comment", "ctx", "kind")
_IDLE = ("NOP", "PUSH_NULL", "EXTENDED_ARG")
_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda


def definition(function: FunctionType) -> Any:
    """Its syntax tree, with no comments, docstrings, annotations or layout.

    Where there is no source, or the file has changed since it was loaded, the bytecode serves.
    """
    code = function.__code__
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    compiled = _instructions(code)
    found = _definitions(source).get((code.co_name, code.co_firstlineno), [])
    # Several lambdas may share a line, and then all of them count.
    if any(_instructions(twin) == compiled for _, twin in found):
        turn = [_instructions(twin) for _, twin in found].index(compiled)
        return turn, [_normalised(tree) for tree, _ in found]
    return sys.version_info[:2], compiled


def steps(code: CodeType) -> Iterator[dis.Instruction]:
    """The instructions of the code, and of all that is defined inside it."""
    for each in _nested(code):
        yield from dis.get_instructions(each)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@lru_cache(maxsize=32)
def _definitions(source: str) -> dict[tuple[str, int], list[tuple[ast.AST, CodeType]]]:
    """Each function of a file, with what it compiles to, by its name and first line."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            module = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError, ValueError:
        return {}
    codes: dict[tuple[str, int], list[CodeType]] = {}
    for code in _nested(module):
        codes.setdefault((code.co_name, code.co_firstlineno), []).append(code)
    found: dict[tuple[str, int], list[tuple[ast.AST, CodeType]]] = {}
    for node in ast.walk(tree):
        if isinstance(node, _DEFINITIONS):
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            place = getattr(node, "name", "<lambda>"), first
            found.setdefault(place, []).extend((node, twin) for twin in codes.get(place, []))
    return found


def _normalised(node: Any) -> Any:
    """Empty fields are left out, since a later Python may add some."""
    if isinstance(node, list):
        return [_normalised(each) for each in node if not _is_docstring(each)]
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if not isinstance(node, ast.AST):
        return node
    fields = sorted((name, x) for name, x in ast.iter_fields(node) if name not in _NO_EFFECT)
    return type(node).__name__, [(name, _normalised(x)) for name, x in fields if x]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _instructions(code: CodeType) -> list[Any]:
    """Python compiles `a.f()` in two ways, by whether it has seen `a` imported. Both read alike."""
    found: list[Any] = [code.co_varnames, code.co_argcount, code.co_kwonlyargcount]
    listed = [step for step in dis.get_instructions(code) if step.opname not in _IDLE]
    offsets = [step.offset for step in listed]
    for step in listed:
        argument = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        if isinstance(argument, CodeType):
            argument = _instructions(argument)
        elif isinstance(argument, frozenset):
            argument = sorted(map(repr, argument))
        elif step.opcode in dis.hasjrel:
            argument = bisect.bisect_left(offsets, argument)
        found.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), repr(argument)))
    return found
