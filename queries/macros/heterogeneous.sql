-- The theory of Radicchi, with his equation numbers. His c_in - c_out is delta/2 and his N is n/2.

-- Eq. 7 from one graph's moments of Δs in each group, and Eq. 8 from an ensemble's.
create or replace macro moment_ratio(means, mean_squares) as
    (mean_squares[1] / nullif(means[1], 0) + mean_squares[2] / nullif(means[2], 0)) / 2;

-- Eq. 9, or the edge of the bulk, 2√(k - 1), which the paper rounds to 2√k.
create or replace macro regular_theory(k, delta) as greatest(delta / 2, 2 * sqrt(k - 1));

-- q2/q1 of the whole power law on 1…n/2: ζ(gamma - 2)/ζ(gamma - 1), truncated. The first hundred
-- terms are summed, and the rest integrated.
create or replace macro power_integral(x, a, b) as
    if(abs(x - 1) < 1e-9, ln(b / a), (pow(b, 1 - x) - pow(a, 1 - x)) / (1 - x));
create or replace macro truncated_zeta(x, terms) as
    list_sum(list_transform(range(1, least(terms, 100) + 1), lambda s: pow(s, -x)))
    + power_integral(x, 100.5, greatest(terms, 100) + 0.5);
create or replace macro zeta_ratio(n, gamma) as
    truncated_zeta(gamma - 2, n // 2) / truncated_zeta(gamma - 1, n // 2);

-- Chung, Lu and Vu's two bounds on the top eigenvalue. The first dominates for gamma < 2.5.
create or replace macro mu_moments(k, q_ratio) as k * q_ratio;
create or replace macro mu_hub(k, s_max) as sqrt(k * s_max);
