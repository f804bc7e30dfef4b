"""The tables, and the columns that every store has. docs/store.md gives their meanings.

A summary may bring further columns, which a store takes on when they are first written. A column
that a model or measure does not produce is NULL. Types are named as in SQL.
"""

from collections.abc import Iterable

Columns = dict[str, str]

TEXT, INTEGER, REAL, SWITCH, TIME = "varchar", "bigint", "double", "boolean", "timestamp"
TEXTS, COUNTS, REALS = "varchar[]", "integer[]", "double[]"
REQUIRED = " not null"
MOST_CONTROLS = 24  # in a row. The views' sums are written out for this many

_WHICH_GRAPH = {
    "curve": TEXT + REQUIRED,
    "model": TEXT + REQUIRED,
    "n": INTEGER,
    "k": REAL,
    "gamma": REAL,
    "delta": REAL + REQUIRED,
    "measure": TEXT + REQUIRED,
    "source": TEXT + REQUIRED,
    "seed": INTEGER,
    "realization": INTEGER + REQUIRED,
}

REALIZATIONS = {
    **_WHICH_GRAPH,
    # How it was computed
    "run": TEXT + REQUIRED,
    "backend": TEXT,
    "precision": TEXT,
    # What the theory needs to know of its curve
    "inside_share": REAL,
    "kesten_stigum": REAL,
    # Its degrees
    "nodes": INTEGER,
    "edges": INTEGER,
    "strength_mean": REAL,
    "strength_mean_square": REAL,
    "strength_max": REAL,
    "clustering": REAL,
    "mixing": REAL,
    # Its energy
    "energy": REAL,
    "energy_method": TEXT,
    "energy_error": REAL,
    "energy_bias": REAL,
    "energy_slope": REAL,
    "slope_bias": REAL,
    "control_set": TEXT,
    "controls": REALS,
    # Its spectrum
    "lambda_1": REAL,
    "lambda_2": REAL,
    "lambda_min": REAL,
    "lambda_2_abs": REAL,
    "histogram": COUNTS,
    "histogram_low": REAL,
    "histogram_high": REAL,
    "spectrum": REALS,
    # Its groups; each list has one entry a group
    "modularity_lambda": REAL,
    "participation": REAL,
    "ds_correlation": REAL,
    "projections": REALS,
    "group_strengths": REALS,
    "ds_means": REALS,
    "ds_mean_squares": REALS,
    "modularity_overlap": REAL,
    "bethe_hessian_overlap": REAL,
    "bethe_hessian_groups": INTEGER,
    # Where its groups lie among all its eigenvectors
    "label_weights": REALS,
    "best_vector_overlap": REAL,
    "best_vector_weight": REAL,
    "best_vector_eigenvalue": REAL,
    "best_vector_rank": INTEGER,
    "second_vector_overlap": REAL,
    # Its nodes, for the few graphs that keep them; each list has one entry a node
    "node_names": TEXTS,
    "node_labels": TEXTS,
    "node_entries": REALS,
    "node_ds": REALS,
    "node_found": COUNTS,
    # True if its file's footer has its sums, and otherwise NULL
    "summed": SWITCH,
}

# An entry of those sums. Each spread is a variance about its own mean, and the biases are totals.
SUMS = {
    **dict.fromkeys(("curve", "model", "control_set"), TEXT),
    **dict.fromkeys(("n", "graphs", "slopes", "counted"), INTEGER),
    **dict.fromkeys(("k", "gamma", "delta", "inside_share", "kesten_stigum", "plain"), REAL),
    **dict.fromkeys(("plain_spread", "edges", "edge_spread", "energy_bias", "slope_bias"), REAL),
    "products": f"{REALS}[]",  # of 1, the controls, the energy and the slope
}
SUMS_KEY = "spectral_detectability.sums"

STATISTICS = {
    **_WHICH_GRAPH,
    "run": TEXT + REQUIRED,
    "statistic": TEXT + REQUIRED,
    "code": TEXT + REQUIRED,
    "value": REAL,
}

SCORES = {
    **_WHICH_GRAPH,
    "run": TEXT + REQUIRED,
    "kesten_stigum": REAL,
    "method": TEXT + REQUIRED,
    "code": TEXT + REQUIRED,
    "overlap": REAL,
    "ami": REAL,
    "groups_found": INTEGER,
    "seconds": REAL,
    "true_parameters": SWITCH,
}

NETWORKS = {
    "id": TEXT + REQUIRED,
    "structure": TEXT + REQUIRED,
    "network": TEXT + REQUIRED,
    "nodes": INTEGER + REQUIRED,
    "weighted": SWITCH + REQUIRED,
    "notes": TEXTS,
    "node_names": TEXTS,
    "node_labels": TEXTS,
    "sources": COUNTS,
    "targets": COUNTS,
    "weights": REALS,
}

_STATEMENT = {"id": TEXT + REQUIRED, "curve": TEXT + REQUIRED, "stated": TIME + REQUIRED}

# A network's groups. The lists have an entry for each group, labelled group or node.
DIVISIONS = {
    **_STATEMENT,
    **{"method": TEXT, "groups_asked": INTEGER, "seed": INTEGER},
    **{"groups_found": INTEGER, "kind": TEXT, "log_odds": REAL, "modularity": REAL},
    **{"sure_nodes": INTEGER, "least_share": REAL},
    **{"two_mode": SWITCH, "components": INTEGER, "isolated": INTEGER},
    **{"ami": REAL, "label_margins": REALS},
    **dict.fromkeys(("group_size", "group_inside_edges", "group_outside_edges"), COUNTS),
    **{"group_confidence": REALS, "group_nearest": COUNTS},
    **{"group_margin": REALS, "group_spare_share": REALS},
    **{"node_found": COUNTS, "node_confidence": REALS},
}

# A graph's dots and lines, and its matrix in cells, row by row.
DRAWINGS = {
    **_STATEMENT,
    **{"delta": REAL, "by_group": SWITCH, "edges": INTEGER},
    **{"x": REALS, "y": REALS, "name": TEXTS, "found": COUNTS, "size": COUNTS},
    **{"sources": COUNTS, "targets": COUNTS},
    **{"group_sizes": COUNTS, "cell_widths": COUNTS, "cell_density": REALS},
}

PARAMETERS = {"id": TEXT + REQUIRED, "value": TEXT + REQUIRED}

BASELINES = {"curve": TEXT + REQUIRED, "baseline": REAL + REQUIRED, "stated": TIME + REQUIRED}

# Each list has an entry for each delta, but `mass` and its error have one for each bin.
THEORY = {
    "curve": TEXT + REQUIRED,
    "id": TEXT + REQUIRED,
    "revision": INTEGER + REQUIRED,
    "delta": REALS,
    **{
        name + ending: REALS
        for name in ("delta_energy", "slope", "energy_per_node", "lambda_2", "overlap", "mass")
        for ending in ("", "_error")
    },
    **dict.fromkeys(("delta_energy_limit", "outlier", "bulk_edge"), REALS),
    **dict.fromkeys(("effective_threshold", "signal_threshold"), REALS),
}

RUNS = {
    "run": TEXT + REQUIRED,
    "status": TEXT + REQUIRED,
    "command": TEXT,
    "seed": INTEGER,
    "started": TIME,
    "seconds": REAL,
    "graphs": INTEGER,
    "workers": INTEGER,
    "backend": TEXT,
    "hardware": TEXT,
    "versions": TEXT,
}

TABLES = {
    "realizations": REALIZATIONS,
    "statistics": STATISTICS,
    "scores": SCORES,
    "networks": NETWORKS,
    "divisions": DIVISIONS,
    "drawings": DRAWINGS,
    "parameters": PARAMETERS,
    "runs": RUNS,
    "baselines": BASELINES,
    "theory": THEORY,
}
# The columns that pick a row's folder, in the tables that have a row for each graph.
PARTITIONS = {
    "realizations": ("curve",),
    "statistics": ("curve", "statistic", "code"),
    "scores": ("curve", "method", "code"),
}
# The key of each of the other tables.
RECORD_KEYS = {
    "networks": ("id",),
    "divisions": ("id", "stated"),
    "drawings": ("id", "stated"),
    "parameters": ("id",),
    "runs": ("run", "status"),
    "baselines": ("curve", "stated"),
    "theory": ("id",),
}

SAMPLED = "sampled"  # the `source` of a row that can be replayed


def require_known(names: Iterable[str], columns: Columns) -> None:
    if strays := [name for name in names if name not in columns]:
        raise KeyError(f"The column {strays[0]} is not declared, so it could not be stored.")
