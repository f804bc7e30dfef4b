"""The SQL that the charts share."""

# A panel for each model and k, with the planted partition first.
PANEL = """curve_family(curve) as panel,
    dense_rank() over (order by for_ppm(model, 0) nulls last, model, k, gamma, panel) as place,
    own_axis(curve) as axis"""
AT_DELTA = "format('{} = {:g}', ifnull(own_axis(curve), 'δ'), delta)"


def mean_of(column: str, view: str) -> str:
    """A query for `measured_and_theory`, of a column that is a plain mean."""
    return f"""
    select
        curve, model, n, k, gamma, delta, realizations, {column} as value, {column}_se as se,
        value - t95(realizations - 1) * se as low, 2 * value - low as high
    from {view}
"""


def cavity_lines(column: str, line: str = "cavity theory") -> str:
    """For `more`: a column of the stored theory, with a line for each n."""
    return f"""
select 'cavity' as layer, panel, detail, place, n, delta, '{line}' as line, {column} as value
from cavity join (
    select curve, panel, detail, place, n, min(delta) as first, max(delta) as last
    from measured group by all
) using (curve)
where value is not null and delta between first and last
"""


def measured_and_theory(
    measured: str, theories: dict[str, str], *more: str, panel: str = PANEL, detail: str = "''"
) -> str:
    """A query for `against_delta`.

    `measured` selects curve, model, n, k, gamma, delta, realizations, value, se, low and high.
    `theories` gives each line as SQL in model, k and delta, which is drawn on a fine grid over the
    measured range. Each of `more` is a further select, which may read `measured` and `spans`.
    """
    lines = [
        f"select 'theory' as layer, panel, detail, place, delta, '{name}' as line,\n"
        f"    {formula} as value\nfrom grid where value is not null"
        for name, formula in theories.items()
    ]
    others = "".join(f"union all by name\n{each.strip()}\n" for each in (*lines, *more))
    return f"""
with values_at_points as ({measured}),
measured as materialized (
    select *, {detail} as detail, {panel}
    from values_at_points join (select distinct curve, threshold from points) using (curve)
    where value is not null and is_model(model)
),
spans as (
    select
        panel, detail, place, model, k,
        min(threshold) as threshold, min(delta) as first, max(delta) as last
    from measured group by all
),
grid as (select *, first + (last - first) * (unnest(range(101)) / 100) ^ 1.5 as delta from spans)

select 'measured' as layer, * exclude (curve, model, gamma) from measured
union all by name
select 'threshold' as layer, panel, detail, place, 'threshold' as line, side * threshold as delta
from spans, unnest([-1, 1]) as sides(side)
where delta between first and last or (side = 1 and last >= 0 and delta is not null)
{others}order by place, layer, line, n, delta
"""
