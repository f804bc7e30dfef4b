from typing import Any

import altair as alt

from reports.marks import INK, PALETTE, layer
from reports.plot import Column, Plot, tooltip
from reports.rows import Rows

DATA = """
    with tested as (
        select
            *, curve as panel, null_model || ' nulls' as detail,
            dense_rank() over (order by network, id, null_model) as place
        from networks join (select id, structure from _kept_networks) using (id)
    ),
    densities as materialized (from spectral_density where not is_model(model))
    select
        'bulk' as layer, panel, detail, place,
        if(is_network(d.model), 'network', 'nulls') as whose,
        bin_low, bin_high, eigenvalue, density
    from tested join densities as d on d.curve = tested.curve or (
        curve_setting(d.curve, 'structure') = structure
        and curve_setting(d.curve, 'kind') = null_model
    )
    union all by name
    from (
        select
            'end' as layer, panel, detail, place,
            unnest(['network', 'network', 'network', 'nulls', 'nulls', 'nulls']) as whose,
            unnest(['λ1', 'λ2', 'λmin', 'λ1', 'λ2', 'λmin']) as name,
            unnest([lambda_1, lambda_2, lambda_min, lambda_1_null, lambda_2_null, lambda_min_null])
                as eigenvalue
        from tested
    )
    where eigenvalue is not null
    order by place, layer, whose, eigenvalue
"""
TABLE = [
    Column("whose", "whose", None),
    *(Column(name, name) for name in ("eigenvalue", "bin_low", "bin_high", "density")),
]


def network_spectrum(rows: Rows) -> Plot:
    """How does its spectrum differ from a random network's?

    The bars show where the network's eigenvalues lie, and the line where its nulls' do. Triangles
    mark the least and the two largest. Groups push the second largest up, or the least down if
    their edges mostly lead out. A large network has only the triangles.

    detectability network FILE
    """
    x, y = alt.X("eigenvalue:Q"), alt.Y("density:Q")
    scale = alt.Scale(domain=["network", "nulls"], range=[PALETTE[5], INK])
    colour = alt.Color("whose:N", title=None, scale=scale)
    own, nulls = alt.datum.whose == "network", alt.datum.whose == "nulls"
    named = tooltip([Column("name", "which", None), *TABLE[:2]])
    ends = layer("end").encode(x, alt.Y(datum=0), colour, tooltip=named)
    marker: dict[str, Any] = {"shape": "triangle-down", "filled": True, "size": 80, "opacity": 1}
    bars = alt.X("bin_low:Q"), alt.X2("bin_high:Q"), y, alt.Y2(datum=0), colour
    layers = [
        layer("bulk").transform_filter(own).mark_rect().encode(*bars, tooltip=tooltip(TABLE)),
        layer("bulk").transform_filter(nulls).mark_line(strokeWidth=1.2).encode(x, y, colour),
        ends.transform_filter(own).mark_point(**marker, yOffset=-18, stroke=PALETTE[0]),
        ends.transform_filter(nulls).mark_point(**marker, yOffset=-6),
    ]
    across = alt.X(title="Eigenvalue, λ", scale=alt.Scale(nice=False, padding=10))
    return Plot(across, alt.Y(title="Density"), layers, TABLE, "bulk")
