"""The tables of format version 1. docs/store.md gives the meaning of each column.

Readers take a table's schema from its first file, so a column can be added only with a new format
version. A column that a model or measure does not produce is NULL.
"""

import pyarrow as pa

TEXT, INTEGER, REAL = pa.string(), pa.int64(), pa.float64()
REALS = pa.list_(pa.field("element", REAL))
TEXTS = pa.list_(pa.field("element", TEXT))
COUNTS = pa.list_(pa.field("element", pa.int32()))


def _required(name: str, kind: pa.DataType) -> pa.Field:
    return pa.field(name, kind, nullable=False)


_WHICH_GRAPH = [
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
]

REALIZATIONS = pa.schema(
    [
        *_WHICH_GRAPH,
        # How it was computed
        _required("run", TEXT),
        ("backend", TEXT),
        ("precision", TEXT),
        # What the theory needs to know of its curve
        ("inside_share", REAL),
        ("kesten_stigum", REAL),
        # Its degrees
        ("nodes", INTEGER),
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
        ("histogram", COUNTS),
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
        ("node_found", COUNTS),
    ]
)

STATISTICS = pa.schema(
    [
        *_WHICH_GRAPH,
        _required("run", TEXT),
        _required("statistic", TEXT),
        _required("code", TEXT),
        ("value", REAL),
    ]
)

NETWORKS = pa.schema(
    [
        _required("id", TEXT),
        _required("structure", TEXT),
        _required("network", TEXT),
        _required("nodes", INTEGER),
        _required("weighted", pa.bool_()),
        ("notes", TEXTS),
        ("node_names", TEXTS),
        ("node_labels", TEXTS),
        ("sources", COUNTS),
        ("targets", COUNTS),
        ("weights", REALS),
    ]
)

PARAMETERS = pa.schema([_required("id", TEXT), _required("value", TEXT)])

BASELINES = pa.schema(
    [_required("curve", TEXT), _required("baseline", REAL), _required("stated", pa.timestamp("us"))]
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

TABLES = {
    "realizations": REALIZATIONS,
    "statistics": STATISTICS,
    "networks": NETWORKS,
    "parameters": PARAMETERS,
    "runs": RUNS,
    "baselines": BASELINES,
}
# The columns that pick a row's folder, in the tables that have a row for each graph.
PARTITIONS = {"realizations": ("curve",), "statistics": ("curve", "statistic", "code")}
# The key of each of the other tables.
RECORD_KEYS = {
    "networks": ("id",),
    "parameters": ("id",),
    "runs": ("run", "status"),
    "baselines": ("curve", "stated"),
}

SAMPLED = "sampled"  # the `source` of a row that can be replayed
