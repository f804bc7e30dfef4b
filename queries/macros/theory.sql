-- The planted-partition model's theory, for large n.
-- Equation numbers are those of Böttcher, Porter and Fortunato.

-- Eq. 3: communities are detectable where |delta| exceeds this.
create or replace macro threshold(k) as 2 * sqrt(k);

create or replace macro reduced_delta(k, delta) as abs(delta) / threshold(k);

-- Eq. 13 above the threshold, and the edge of the bulk, 2√k, below it.
create or replace macro second_eigenvalue_theory(k, delta) as
    sqrt(k) * (greatest(reduced_delta(k, delta), 1) + 1 / greatest(reduced_delta(k, delta), 1));

-- With delta < 0 the outlier is negative, so the top of the modularity spectrum stays in the bulk.
create or replace macro modularity_theory(k, delta) as
    second_eigenvalue_theory(k, greatest(delta, 0));

create or replace macro leading_eigenvalue_theory(k) as k + 1;

-- The bulk's loss of variance: the second term of Eq. 21, and its derivative in delta.
create or replace macro bulk_term(k, delta) as -(delta * delta) / (3 * pi() * sqrt(k));
create or replace macro bulk_slope(k, delta) as -2 * delta / (3 * pi() * sqrt(k));

-- Eq. 21 less its value at the threshold, and zero below it.
create or replace macro delta_energy_paper(k, delta) as
    if(
        abs(delta) <= threshold(k),
        0,
        second_eigenvalue_theory(k, delta) + bulk_term(k, delta)
        - threshold(k) - bulk_term(k, threshold(k))
    );

create or replace macro slope_paper(k, delta) as
    if(
        abs(delta) <= threshold(k),
        0,
        sign(delta) * (1 - pow(reduced_delta(k, delta), -2)) / 2 + bulk_slope(k, delta)
    );

-- Coulson's integral of a rank-one shift of the semicircle, which counts the outlier and the bulk
-- that it displaces. It holds on both sides of the threshold.
create or replace macro rank_one_energy(t) as if(t = 0, 0, (t + 1 / t) * atan(t) - 1);
create or replace macro rank_one_slope(t) as
    if(t < 1e-4, 4 * t / 3, (1 - pow(t, -2)) * atan(t) + 1 / t);

create or replace macro delta_energy_smooth(k, delta) as
    threshold(k) / pi() * rank_one_energy(reduced_delta(k, delta)) + bulk_term(k, delta);

create or replace macro slope_smooth(k, delta) as
    sign(delta) / pi() * rank_one_slope(reduced_delta(k, delta)) + bulk_slope(k, delta);

-- The edge of the semicircle: 2√(n σ²), with σ² from Eq. 12.
create or replace macro edge_variance(p) as greatest(p * (1 - p), 0);
create or replace macro bulk_radius(n, k, delta) as
    2 * sqrt(n / 2 * (edge_variance((k + delta / 2) / (n - 2)) + edge_variance((k - delta / 2) / n)));

-- Eq. 11, and above the threshold Eq. 4, of which Eq. 15 is the case k_ab = 0.
create or replace macro energy_paper(n, k, delta) as
    4 * n / (3 * pi()) * bulk_radius(n, k, delta) + leading_eigenvalue_theory(k)
    + if(abs(delta) > threshold(k), second_eigenvalue_theory(k, delta), 0);

-- The integral of Eq. 10 from 0 to x, in units of the radius.
create or replace macro semicircle_mass(x) as
    if(abs(x) >= 1, sign(x) / 2, (x * sqrt(1 - x * x) + asin(x)) / pi());
