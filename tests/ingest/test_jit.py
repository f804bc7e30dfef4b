"""The cache of compiled kernels, in a copy of the module beside two small kernels."""

import shutil

CALLER = """
from ingest.jit import jit
from compute.callee import factor

@jit()
def scaled(x):
    return factor() * x
"""
CALLEE = "from ingest.jit import jit\n@jit()\ndef factor():\n    return {}"
USE = """
import sys
from compute.caller import scaled
print(*(scaled(eval(x)) for x in sys.argv[1:]), len(scaled.stats.cache_misses))
"""


def test_a_changed_callee_racing_writers_and_a_damaged_file(root, tmp_path, start, python):
    for package in ("ingest", "compute"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").touch()
    shutil.copy(root / "ingest/jit.py", tmp_path / "ingest")
    (tmp_path / "compute/caller.py").write_text(CALLER)
    (tmp_path / "compute/callee.py").write_text(CALLEE.format(2))
    racers = [start("-c", USE, value) for value in ("1", "1.5", "1j")]
    assert [each.communicate()[0].split()[0] for each in racers] == ["2", "3.0", "2j"]
    assert python("-c", USE, "1", "1.5", "1j").stdout == "2 3.0 2j 0\n"

    (tmp_path / "compute/callee.py").write_text(CALLEE.format(10))
    assert python("-c", USE, "1").stdout == "10 1\n"
    kept = [*tmp_path.rglob("*.kernel")]
    assert len(kept) == 2
    for path in kept:
        path.write_bytes(path.read_bytes()[:100])
    assert python("-c", USE, "1").stdout == "10 1\n"
