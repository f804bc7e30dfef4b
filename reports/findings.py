"""What was found, in sentences. Each has a query, and is left out if that gives no row."""

from string import Formatter
from typing import Any, NamedTuple

import queries
from queries import Source, counted, in_words, with_error

TYPESET = str.maketrans("- ", "−\N{NO-BREAK SPACE}")
# Any spectrum gives modularity's overlap, so that alone does not show that methods were sought.
RACED = "(exists (from scores) or exists (from detection where label != 'modularity'))"
TERMS = {
    "energy": "A graph’s energy is the sum of its eigenvalues’ sizes.",
    "definition": "the detectability threshold, where they can first be found in a large graph",
}

# By the chart that shows it. The first that applies is the main finding.
FINDINGS = [
    (
        "drawing",
        "The network {network} divides into {groups_found:group}, with a modularity of "
        "{modularity:.2f}. That alone does not show natural borders, since a grid also divides.",
        """
        select distinct network, groups_found, modularity from networks
        where groups_found > 1 and id in (select id from groups where margin is not null)
            and (select count(distinct id) from networks) = 1
        """,
    ),
    (
        "drawing",
        "{what}",
        """
        select
            count(distinct id) as tested,
            count(distinct id) filter (id in (select id from groups where margin is not null))
                as divided,
            if(
                divided = 0,
                'No groups were found that the edges support. Faint or small ones may be missed.',
                format('Well-supported groups were found in {} of {} networks.', divided, tested)
            ) as what
        from networks where groups_found is not null having tested > 1 or tested > divided
        """,
    ),
    (
        "networks",
        "At the level 0.05, a test of the spectrum finds {what} than in random networks that "
        "are made to match.",
        """
        select
            count(distinct id) as tested,
            count(distinct id) filter (verdict not like 'no %') as beyond,
            case
                when tested = 1 then if(beyond, '', 'no ') || 'more structure in ' || min(network)
                when beyond = 0 then 'no more structure in any network'
                else format('more structure, in {} of {} networks,', beyond, tested)
            end as what
        from networks where verdict != 'too few nulls' having tested > 0
        """,
    ),
    (
        "detection",
        "In the {curve}, {earliest} starts to find the groups at a strength of about δ = "
        "{first:.1f}, or somewhere from {low:g} to {high:g}.{rank} In an infinite graph, theory "
        "puts that start at δ = {threshold:.1f}: the detectability threshold.",
        f"""
        select
            curve, theoretical as threshold, method_name(signal[:-9]) as earliest,
            effective as first, effective_low as low, effective_high as high,
            count(*) over (partition by curve) as tried,
            if(tried > 1, ' Of ' || tried || ' methods, none is seen to start sooner.', '') as rank
        from thresholds where signal like '%overlap' and theoretical is not null and {RACED}
        qualify verdict = 'threshold' order by tried desc, n desc, curve, first, signal limit 1
        """,
    ),
    (
        "detection",
        "The closest match to the true groups was by {method}, in the {curve}, at {axis} = "
        "{delta:g}. Its overlap is {value}, where 1 is perfect and 0 is a guess.",
        f"""
        select
            curve, delta, method_name(label) as method, overlap as value, overlap_se as se,
            ifnull(own_axis(curve), 'δ') as axis
        from detection where is_model(model) and {RACED} and not exists (
            from thresholds
            where signal like '%overlap' and verdict = 'threshold' and theoretical is not null
        )
        order by overlap desc, curve, delta, label limit 1
        """,
    ),
    (
        "delta_energy",
        "{energy} It moves even before the groups’ strength δ reaches {definition}. In the "
        "{curve}, its mean has changed by {value} at δ = {delta:g}, and the threshold is "
        "{threshold:.1f}.{others}",
        """
        select
            count(distinct curve) filter (moves) over () as moved,
            count(distinct curve) over () as curves,
            if(curves = 1, '', format(
                ' That is the clearest case. The change passes four standard errors in {} of {} '
                || 'settings.', moved, curves
            )) as others,
            curve, delta, threshold, delta_energy as value, delta_energy_se as se
        from below qualify moved > 0 order by abs(value) / se desc limit 1
        """,
    ),
    (
        "delta_energy",
        "{energy} It was not seen to move before the groups’ strength δ reaches {definition}. Its "
        "change is within four standard errors of zero at the {points:point} measured there.",
        "select count(*) as points from below having not bool_or(moves)",
    ),
    (
        "delta_energy",
        "The largest change measured in mean energy is {value}, in the {curve}, at {axis} = "
        "{delta:g}.",
        """
        select
            curve, delta, delta_energy as value, delta_energy_se as se,
            ifnull(own_axis(curve), 'δ') as axis
        from delta_energy where is_model(model) and delta_energy_se > 0
        order by abs(delta_energy) desc limit 1
        """,
    ),
    (
        "delta_energy",
        "In {curves:setting} with unequal groups or degrees, δ also shifts the nodes’ degrees. "
        "That moves the energy by itself, so a change below the threshold there is no finding.",
        """
        select count(distinct curve) as curves from delta_energy
        where delta_moves_degrees(model, curve) having curves > 0
        """,
    ),
    (
        "residuals",
        "The cavity theory, which is not fitted to the data, predicts the change in energy to "
        "within three standard errors at {near} of {points:point}.",
        """
        select count_if(abs(z) <= 3) as near, count(*) as points from theory_residuals
        where quantity = 'delta_energy' and theory = 'cavity' and delta != 0 and observed_se < 0.1
        having points > 0
        """,
    ),
    (
        "controls",
        "Plain averages would need about {gain:,.0f} times as many graphs for the same error bars.",
        """
        select median((delta_energy_plain_se / delta_energy_se) ^ 2) as exact,
            round(exact, 1 - floor(log10(exact))::int) as gain
        from delta_energy where delta_energy_se > 0 and estimator != 'plain' having exact > 2
        """,
    ),
    (
        "thresholds",
        "The second eigenvalue first sees the groups at {ratios} times the theoretical threshold, "
        "which is that of an infinite graph. In a finite one, it can fall below that or above.",
        """
        select concat_ws(' to ', min(ratio), nullif(max(ratio), min(ratio))) as ratios
        from (select *, (effective / theoretical)::decimal(9, 1) as ratio from thresholds)
        where signal = 'lambda_2_abs' and verdict = 'threshold'
            and effective_high - effective_low < theoretical  -- a coarser grid locates nothing
        having count(*) > 0
        """,
    ),
]
BELOW = """
    with below as (
        select
            *,
            moves_below_threshold(
                model, curve, delta, threshold, realizations, delta_energy, delta_energy_se
            ) as moves
        from delta_energy where moves is not null
    )
"""


class Finding(NamedTuple):
    section: str
    text: str


class _Counting(Formatter):
    """`{count:noun}` gives the number with its noun."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec[:3].isalpha() and len(format_spec) > 2:
            return counted(int(value), format_spec)
        return format(value, format_spec)


def findings(store: Source) -> list[Finding]:
    found = []
    for section, sentence, text in FINDINGS:
        for row in queries.sql(BELOW + text, store).to_dicts():
            if "se" in row:
                row["value"] = with_error(row["value"], row["se"]).translate(TYPESET)
            if "curve" in row:
                model, _, settings = in_words(row["curve"]).partition(", ")
                row["curve"] = f"{model} with {settings}" if settings else model
            found.append(Finding(section, _Counting().format(sentence, **TERMS, **row)))
    return found
