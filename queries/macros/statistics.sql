-- Standard errors and the distributions that DuckDB lacks.

create or replace macro standard_error(x) as stddev_samp(x) / sqrt(count(x));

-- Whether ΔE is four errors from zero below the threshold. NULL where that would be no finding.
create or replace macro moves_below_threshold(model, curve, delta, threshold, graphs, change, se) as
    case
        when delta != 0 and abs(delta) < threshold and se > 0 and graphs >= 10
            and not delta_moves_degrees(model, curve)
        then abs(change) > 4 * se
    end;

-- The 97.5% point of Student's t: a polynomial in 1/dof fitted to its logarithm, good to 1e-5.
create or replace macro t95_of_inverse(x) as
    1.959963985 * exp(x * (1.2104191 + x * (0.7064562 + x * (0.1601378 + x * (-0.2600429
        + x * (-0.0264199 + x * (0.1188221 - x * 0.0402105)))))));
create or replace macro t95(dof) as t95_of_inverse(if(dof < 1, 1, 1 / dof));

-- Welch and Satterthwaite: a sum of variances v with dof degrees of freedom each is as uncertain
-- as one variance with (Σv)²/Σ(v²/dof).
create or replace macro pooled_dof(variance, satterthwaite) as
    if(satterthwaite = 0, 1e9, variance * variance / satterthwaite);

-- The regularised incomplete beta function by its continued fraction, summed from the far end.
create or replace macro beta_fraction(x, a, b) as
    exp(a * ln(x) + b * ln(1 - x) + lgamma(a + b) - lgamma(a) - lgamma(b)) / a / list_reduce(
        range(99, -1, -1)::double[],
        lambda tail, m: 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / (
            1 + (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)) / tail
        ),
        1::double
    );

create or replace macro incomplete_beta(x, a, b) as
    case
        when x <= 0 then 0
        when x >= 1 then 1
        when x < (a + 1) / (a + b + 2) then beta_fraction(x, a, b)
        else 1 - beta_fraction(1 - x, b, a)
    end;
