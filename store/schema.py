"""The tables of format version 1. docs/store.md gives the meaning of each column.

Readers take a table's schema from its first file, so a column can be added only with a new format
version. A column that a model or measure does not produce is NULL.
"""

import pyarrow as pa

TEXT, INTEGER, REAL = pa.string(), pa.int64(), pa.float64()
REALS = pa.list_(pa.field("element", REAL))
TEXTS = pa.list_(pa.field("element", TEXT))


def _required(name: str, kind: pa.DataType) -> pa.Field:
    return pa.field(name, kind, nullable=False)


REALIZATIONS = pa.schema(
    [
        # Which graph
        _required("curve", TEXT),
        _required("model", TEXT),
        ("n", INTEGER),
        ("k", REAL),
        ("gamma", REAL),
        _required("delta", REAL),
        _required("measure", TEXT),
        _required("source", TEXT),
        ("seed", INTEGER),
        _required("realization", INTEGER),
        # How it was computed
        _required("run", TEXT),
        ("backend", TEXT),
        ("precision", TEXT),
        # Its degrees
        ("edges", INTEGER),
        ("strength_mean", REAL),
        ("strength_mean_square", REAL),
        ("strength_max", REAL),
        ("clustering", REAL),
        # Its energy
        ("energy", REAL),
        ("energy_method", TEXT),
        ("energy_error", REAL),
        ("energy_bias", REAL),
        ("energy_slope", REAL),
        ("slope_bias", REAL),
        ("control_set", TEXT),
        ("controls", REALS),
        # Its spectrum
        ("lambda_1", REAL),
        ("lambda_2", REAL),
        ("lambda_min", REAL),
        ("lambda_2_abs", REAL),
        ("histogram", pa.list_(pa.field("element", pa.int32()))),
        ("histogram_low", REAL),
        ("histogram_high", REAL),
        ("spectrum", REALS),
        # Its groups; each list has one entry a group
        ("modularity_lambda", REAL),
        ("participation", REAL),
        ("ds_correlation", REAL),
        ("projections", REALS),
        ("group_strengths", REALS),
        ("ds_means", REALS),
        ("ds_mean_squares", REALS),
        ("modularity_overlap", REAL),
        ("bethe_hessian_overlap", REAL),
        ("bethe_hessian_groups", INTEGER),
        # Its nodes, for the few graphs that keep them; each list has one entry a node
        ("node_names", TEXTS),
        ("node_labels", TEXTS),
        ("node_entries", REALS),
        ("node_ds", REALS),
    ]
)

RUNS = pa.schema(
    [
        _required("run", TEXT),
        _required("status", TEXT),
        ("command", TEXT),
        ("seed", INTEGER),
        ("started", pa.timestamp("us")),
        ("seconds", REAL),
        ("graphs", INTEGER),
        ("workers", INTEGER),
        ("backend", TEXT),
        ("hardware", TEXT),
        ("versions", TEXT),
    ]
)

TABLES = {"realizations": REALIZATIONS, "runs": RUNS}

SAMPLED = "sampled"  # the `source` of a row that can be replayed
