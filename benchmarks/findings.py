"""The measured numbers of docs/findings.md, from the store that `make papers` fills."""

import polars as pl
import typer

import queries
from queries.catalog import summaries

# By the page's sections.
QUERIES = {
    "Graphs a point, and the largest error of ΔE": """
        select n, k, min(realizations) as least, max(realizations) as most,
            max(delta_energy_se) filter (k_ab >= 1) as error
        from delta_energy join (select curve, delta, k_ab from points) using (curve, delta)
        where model = 'ppm' group by all order by all
    """,
    "A theory that fits: the worst miss in ΔE": """
        select
            curve, max(abs(observed)) as reach,
            max(abs(residual)) filter (theory = 'paper') as paper,
            max(abs(residual)) filter (theory = 'smooth') as smooth,
            max(abs(residual)) filter (theory = 'cavity') as cavity,
            max(abs(z)) filter (theory = 'cavity') as cavity_z
        from theory_residuals
        where quantity = 'delta_energy' and delta != 0 and observed_se < 0.1
        group by model, n, k, curve order by model, k, n, curve
    """,
    "ΔE at n = ∞, at each curve's end": """
        select k, delta, delta_energy, delta_energy_se, theory_cavity from extrapolation
        qualify delta = max(delta) over (partition by family) order by k
    """,
    "The slope near the threshold": """
        select k, n, delta, slope, slope_se, theory_cavity, theory_paper from energy_slope
        where model = 'ppm' and (k = 5 or k = 50 and n = 1000 and delta between 12 and 18)
        order by all
    """,
    "The theory's effective threshold at k = 5": """
        select distinct curve, effective_threshold from cavity
        where curve like 'ppm n=% k=5' order by effective_threshold
    """,
    "The worst miss in |λ2|, in per cent": """
        select
            curve,
            100 * max(abs(theory_cavity / lambda_2_abs - 1)) as cavity,
            100 * max(abs(theory_cavity / lambda_2_abs - 1)) filter (is_out) as cavity_once_out,
            100 * max(abs(theory / lambda_2_abs - 1)) filter (is_out) as paper_once_out
        from (select *, rise > 0.05 * (lambda_2_abs - rise) as is_out from second_eigenvalue)
        where model = 'ppm' and k <= 10
        group by n, k, curve order by k, n
    """,
    "Graph energy: λ2": """
        select n, k, delta, realizations, lambda_2, lambda_2_abs, lambda_2_abs_se, theory
        from second_eigenvalue
        where model = 'ppm' and (
            n = 1000 and k = 50 and delta in (0, 50, 100)
            or n = 100000 and (k = 50 and delta = 40 or k = 5 and delta in (0, 5, 6, 6.5, 7))
        )
        order by all
    """,
    "ΔE at n = 1000: the last point below the threshold, and Fig. 1's": """
        select k, delta, delta_energy, delta_energy_se, theory_paper from delta_energy
        where model = 'ppm' and n = 1000
        qualify delta = max(delta) filter (delta < threshold) over (partition by k)
            or delta in (50, 100) or k = 5 and delta = 8
        order by all
    """,
    "ΔE's shift from n = 500 to 1000, at k_ab = 1": """
        select k, b.delta_energy - a.delta_energy as shift,
            sqrt(a.delta_energy_se ^ 2 + b.delta_energy_se ^ 2) as shift_se,
            100 * abs(shift / b.delta_energy) as per_cent
        from delta_energy as a join delta_energy as b using (model, k, delta)
        where model = 'ppm' and a.n = 500 and b.n = 1000 and delta = 2 * k - 2 order by k
    """,
    "Where one graph's energy stands out": """
        select k, theoretical, effective, verdict from thresholds
        where model = 'ppm' and n = 1000 and signal = 'energy' order by k
    """,
    "The bulk: the labels' weight at its upper edge, at n = 4000": """
        select delta, min(low) as above, sum(weight) as weight from label_spectrum
        where n = 4000 and low > 2 * sqrt(k) group by all order by all
    """,
    "The best eigenvector": """
        select n, delta, overlap, overlap_se, weight, rank from best_eigenvector
        where n in (1000, 4000, 16000, 64000) order by all
    """,
    "The race: overlaps": """
        select method, delta, overlap, overlap_se, theory, groups_found from detection
        where n = 20000 and delta in (5, 5.5, 6, 7, 8) order by all
    """,
    "Where each method starts to work": """
        select signal, effective, verdict from thresholds where n = 20000 order by effective
    """,
    "Heterogeneous networks: Poissonian and regular graphs, at n = 2048": """
        select model, delta, modularity_lambda, modularity_lambda_se, theory,
            ds_correlation, ds_correlation_se, projection
        from modularity
        where n = 2048 and model != 'powerlaw' and delta in (0, 8, 16, 20, 28, 32, 36, 64)
        order by all
    """,
    "Power laws": """
        select gamma, n, delta, scaled_lambda, scaled_lambda_se, modularity_lambda,
            modularity_lambda_se, theory, 100 * (theory_eq7 / modularity_lambda - 1) as eq7_per_cent
        from modularity
        where model = 'powerlaw' and realizations > 1
            and (delta = 8 and n in (512, 16384) or delta = 64 and n = 2048)
        order by all
    """,
    "Past the papers: ΔE at k = 5": """
        select n, delta, delta_energy, delta_energy_se from delta_energy
        where model = 'ppm' and k = 5 and delta in (4, 8) order by all
    """,
    "With unequal degrees": """
        select
            gamma, e.threshold, s.slope, s.slope_se, e.delta_energy, e.delta_energy_se,
            e.delta_energy - 8 * s.slope as less_linear,
            8 * s.slope_se + e.delta_energy_se as error_at_most
        from delta_energy as e
        join (select curve, slope, slope_se from energy_slope where delta = 0) as s using (curve)
        where n = 1000 and k = 5 and delta = 8 order by gamma
    """,
}


def main(store: str = "results") -> None:
    style = {"tbl_hide_column_data_types": True, "tbl_hide_dataframe_shape": True}
    with (
        pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, float_precision=4, **style),
        pl.Config(fmt_str_lengths=50, tbl_formatting="NOTHING"),
        queries.snapshot(store, None, " ".join(QUERIES.values()), summaries()) as views,
    ):
        for title, text in QUERIES.items():
            print(f"\n{title}\n{queries.sql(text, views)}")


if __name__ == "__main__":
    typer.run(main)
