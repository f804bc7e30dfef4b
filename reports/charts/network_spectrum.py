from typing import Any

import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import INK, NETWORK_NAME, PALETTE, facets, layer, rows

DATA = f"""
    with tested as (
        select
            *, {NETWORK_NAME} || ifnull(', ' || null_model || ' nulls', '') as panel,
            dense_rank() over (order by network, id, null_model) as place
        from networks join (select id, structure from _kept_networks) using (id)
    ),
    densities as materialized (from spectral_density where not is_model(model))
    select
        'bulk' as layer, panel, place, if(is_network(d.model), 'network', 'nulls') as whose,
        bin_low, bin_high, eigenvalue, density
    from tested join densities as d on d.curve = tested.curve or (
        curve_setting(d.curve, 'structure') = structure
        and curve_setting(d.curve, 'kind') = null_model
    )
    union all by name
    from (
        select
            'end' as layer, panel, place,
            unnest(['network', 'network', 'network', 'nulls', 'nulls', 'nulls']) as whose,
            unnest(['λ₁', 'λ₂', 'λmin', 'λ₁', 'λ₂', 'λmin']) as name,
            unnest([lambda_1, lambda_2, lambda_min, lambda_1_null, lambda_2_null, lambda_min_null])
                as eigenvalue
        from tested
    )
    where eigenvalue is not null
    order by place, layer, whose, eigenvalue
"""


def network_spectrum(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """How does its spectrum differ from the nulls'?

    The density of the network's eigenvalues as bars, and the mean of its nulls' as a line.
    Triangles mark the least and the two largest. Groups push λ₂ up, or if disassortative push the
    least down. Nulls of over 2,500 nodes, and networks of over 10,000, have only the triangles.

    detectability network FILE
    """
    x = alt.X("eigenvalue:Q", title="Eigenvalue λ", scale=alt.Scale(nice=False, padding=10))
    y = alt.Y("density:Q", title="Density")
    scale = alt.Scale(domain=["network", "nulls"], range=[PALETTE[5], INK])
    colour = alt.Color("whose:N", title=None, scale=scale)
    own, nulls = alt.datum.whose == "network", alt.datum.whose == "nulls"
    ends = layer("end").encode(
        x, alt.Y(datum=0), colour, tooltip=["name:N", alt.Tooltip("eigenvalue:Q", format=".4~f")]
    )
    marker: dict[str, Any] = {"shape": "triangle-down", "filled": True, "size": 80, "opacity": 1}
    bars = alt.X("bin_low:Q", title="Eigenvalue λ"), alt.X2("bin_high:Q"), y, alt.Y2(datum=0)
    return facets(
        rows(DATA, store),
        layer("bulk").transform_filter(own).mark_rect().encode(*bars, colour),
        layer("bulk").transform_filter(nulls).mark_line(strokeWidth=1.2).encode(x, y, colour),
        ends.transform_filter(own).mark_point(**marker, yOffset=-18, stroke=PALETTE[0]),
        ends.transform_filter(nulls).mark_point(**marker, yOffset=-6),
    )
