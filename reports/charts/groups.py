import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import NETWORK_NAME, PALETTE, facets, rows

DATA = f"""
    select
        '' as panel, 1 as place, {NETWORK_NAME} as name,
        found, size, greatest(margin, 0.25) as shown, margin, spare_share, confidence
    from groups
    where margin is not null and found < 100
    order by network, id, found
"""


def groups(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """How safe are the groups?

    A dot is a group, and a network shows its 100 largest. Its margin is how many times the
    detectability threshold it stands apart from the group most like it. The dotted line is
    the threshold.

    detectability network FILE
    """
    data, ticks = rows(DATA, store), [0.25, 0.5, 1, 2, 4, 8, 16, 32]
    largest = max((row["shown"] for row in data.values), default=1)
    scale = alt.Scale(type="log", domain=[0.23, max(1.2 * largest, 4)], nice=False)
    x = alt.X("shown:Q", title="Margin", scale=scale, axis=alt.Axis(values=ticks, format="~g"))
    tooltip = [
        *(alt.Tooltip("found:N", title="group"), alt.Tooltip("size:Q", title="nodes")),
        *(alt.Tooltip(f"{name}:Q", format=".2f") for name in ("margin", "confidence")),
        alt.Tooltip("spare_share:Q", title="edges to spare", format=".0%"),
    ]
    area = alt.Size("size:Q", title="Nodes", scale=alt.Scale(type="log", range=[20, 300]))
    dots = alt.Chart().mark_circle(color=PALETTE[0], opacity=0.45)
    return facets(
        data,
        alt.Chart().mark_rule(color="#888888", strokeDash=[2, 3]).encode(alt.X(datum=1)),
        dots.encode(x, alt.Y("name:N", title=None, sort=None), area, tooltip=tooltip),
        columns=1,
        height=alt.Step(28),
    )
