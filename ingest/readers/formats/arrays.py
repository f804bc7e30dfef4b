"""Matrices in the files of NumPy, SciPy, MATLAB and the Matrix Market."""

import io
import pickle
import re
import subprocess
import sys
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
import scipy.io
from scipy import sparse

from ingest.arcs import Arcs
from ingest.readers.matrices import matrix_arcs
from ingest.readers.names import require_size
from ingest.readers.options import Options
from ingest.readers.source import Source
from ingest.readers.tables.arcs import table_arcs
from ingest.readers.tables.files import from_frame
from store.errors import InputError

_FAULTS = (
    *(ValueError, KeyError, TypeError, OverflowError, MemoryError, SyntaxError, EOFError, OSError),
    *(RuntimeError, tokenize.TokenError, zipfile.BadZipFile, zlib.error),
)
_LOADMAT = """
import io, pickle, scipy.io, sys
file = io.BytesIO(sys.stdin.buffer.read())
pickle.dump(scipy.io.loadmat(file, simplify_cells=True, spmatrix=False), sys.stdout.buffer)
"""


def read_matrix_market(source: Source, options: Options) -> Arcs:
    # Network Repository's banners have one % too few, and SciPy wants whole lines.
    text = re.sub(rb"\A\W*MatrixMarket", b"%%MatrixMarket", source.data, flags=re.I).rstrip()
    if b"D" in text or b"d+" in text or b"d-" in text:  # SciPy stops reading at Fortran's exponent
        text = re.sub(rb"(?<=[\d.])[Dd](?=[-+]?\d)", b"e", text)
    try:
        matrix: Any = scipy.io.mmread(io.BytesIO(text + b"\n"), spmatrix=False)
    except _FAULTS as error:
        raise source.malformed("Matrix Market", error) from None
    if re.match(rb".*\ssymmetric", text, re.I) and not options.two_mode:  # it has each edge once
        matrix = sparse.tril(matrix)
    return _arcs(source, matrix, options, first=1)


def read_npy(source: Source, options: Options) -> Arcs:
    try:
        array = np.load(io.BytesIO(source.data), allow_pickle=False)
    except _FAULTS as error:
        raise source.malformed("NumPy data", error) from None
    return _arcs(source, array, options)


def read_npz(source: Source, options: Options) -> Arcs:
    try:
        with np.load(io.BytesIO(source.data), allow_pickle=False) as file:
            if "format" in file and "shape" in file:
                arrays = {"matrix": sparse.load_npz(io.BytesIO(source.data))}
            else:
                arrays = dict(file)
    except _FAULTS as error:
        raise source.malformed("NumPy data", error) from None
    return _arcs(source, _chosen(source, arrays), options)


def read_mat(source: Source, options: Options) -> Arcs:
    if source.data.startswith(b"MATLAB 7.3"):
        raise InputError(f"{source.path} is in MATLAB's HDF5 format. Save it with save(…, '-v7').")
    # SciPy's reader can crash on a damaged file, so it gets a process of its own.
    child = subprocess.run(
        [sys.executable, "-Pc", _LOADMAT], input=source.data, capture_output=True
    )
    if child.returncode:
        said = child.stderr.decode(errors="replace").strip().rpartition(": ")[2]
        raise source.malformed("MATLAB data", said if child.returncode == 1 else "it is damaged")
    content = pickle.loads(child.stdout)
    return _arcs(source, _chosen(source, dict(_variables(content))), options, first=1)


def _variables(content: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """With the fields of a struct, as in SuiteSparse's `Problem.A`."""
    for name, value in content.items():
        if isinstance(value, dict):
            yield from _variables(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _chosen(source: Source, arrays: dict[str, Any]) -> Any:
    matrices = {name: x for name, x in arrays.items() if getattr(x, "ndim", 0) == 2}
    square = (name for name, x in matrices.items() if x.shape[0] == x.shape[1] > 1)
    return source.choose("matrix", matrices, square)


def _arcs(source: Source, array: Any, options: Options, first: int = 0) -> Arcs:
    options.refuse("an array", "separator")
    require_size(source.path, max(array.shape, default=0))
    if sparse.issparse(array):
        try:
            getattr(array, "check_format", bool)(True)
        except ValueError as error:
            raise source.malformed("sparse data", error) from None
    elif array.ndim == 2 and array.dtype.kind in "iufU":
        if (
            len(array) == 2 < array.shape[1] and options.layout == "edges"
        ):  # as in PyTorch Geometric
            array = array.T
        is_list = array.shape[0] > array.shape[1] in (2, 3) and not options.layout
        if is_list or options.layout in ("edges", "neighbours"):
            frame = pl.DataFrame(array, orient="row")
            return table_arcs(from_frame(source.path, frame, named=False), options)
    if options.layout in ("edges", "neighbours"):
        options.refuse("a matrix", "columns", "layout")
    return matrix_arcs(source.path, array, options, first=first)
