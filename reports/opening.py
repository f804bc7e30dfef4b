"""What a store shows, in sentences. Each is a query, and is left out if that gives no row."""

from string import Formatter
from typing import Any

import queries
from queries import Source, with_error

SENTENCES = {
    "The store holds {graphs:graph}, at {points:point} on {curves:curve}.": """
        select
            sum(realizations)::bigint as graphs, count(*) as points, count(distinct curve) as curves
        from points where is_model(model) having points > 0
    """,
    "Below the threshold, ΔE is more than four standard errors from zero on {moved} of "
    "{curves:curve}. It stands out most on {curve}, where it is {value} at δ = {delta:g}, and the "
    "threshold is {threshold:.1f}.": """
        with below as (
            select *, abs(delta_energy) / delta_energy_se as z from delta_energy
            where delta != 0 and abs(delta) < threshold
                and delta_energy_se > 0 and realizations >= 10
                and not delta_moves_degrees(model, curve)
        )
        select
            count(distinct curve) filter (z > 4) over () as moved,
            count(distinct curve) over () as curves,
            curve, delta, threshold, delta_energy as value, delta_energy_se as se
        from below order by z desc limit 1
    """,
    "On {curves:curve} with unequal groups or degrees, δ also shifts the nodes' degrees. That "
    "moves ΔE with or without communities, so its values below the threshold are no finding.": """
        select count(distinct curve) as curves from delta_energy
        where delta_moves_degrees(model, curve) having curves > 0
    """,
    "The cavity theory, which has no free parameter, is within three standard errors of ΔE at "
    "{near} of {points:point}.": """
        select count_if(abs(z) <= 3) as near, count(*) as points from theory_residuals
        where quantity = 'delta_energy' and theory = 'cavity' and delta != 0 and observed_se < 0.1
        having points > 0
    """,
    "Plain means would need about {gain:,.0f} times as many graphs for the same errors on ΔE.": """
        select median((delta_energy_plain_se / delta_energy_se) ^ 2) as exact,
            round(exact, 1 - floor(log10(exact))::int) as gain
        from delta_energy where delta_energy_se > 0 and estimator != 'plain' having exact > 2
    """,
    "The second eigenvalue first sees communities at {least:.1f} to {most:.1f} times the "
    "theoretical threshold. It is latest on {curve}.": """
        select min(ratio) as least, max(ratio) as most, arg_max(curve, ratio) as curve
        from (select *, effective / theoretical as ratio from thresholds)
        where signal = 'lambda_2_abs' and verdict = 'threshold'
            and effective_high - effective_low < theoretical  -- a coarser grid locates nothing
        having most is not null
    """,
    "A null model is rejected for {beyond} of {tested:real network}.": """
        select
            count(distinct id) as tested,
            count(distinct id) filter (verdict not like 'no %') as beyond
        from networks where verdict != 'too few nulls' having tested > 0
    """,
}


class _Counting(Formatter):
    """`{count:noun}` gives the number with its noun."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec[:3].isalpha() and len(format_spec) > 2:
            return queries.counted(int(value), format_spec)
        return format(value, format_spec)


def opening(store: Source) -> list[str]:
    said = []
    for sentence, text in SENTENCES.items():
        for row in queries.sql(text, store).to_dicts():
            value = {"value": with_error(row["value"], row["se"])} if "se" in row else {}
            said.append(_Counting().format(sentence, **row | value))
    return said
