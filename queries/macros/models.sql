-- All that the views and charts know of particular models, and of a curve's text. A model that is
-- not named here has no theory, and the threshold that its rows bring.

create or replace macro curve_setting(curve, name) as
    nullif(regexp_extract(curve, ' ' || name || '="([^"]*)"', 1), '');

create or replace macro is_network(model) as model = 'network';
create or replace macro is_null_model(model) as model = 'null';
create or replace macro is_model(model) as not (is_network(model) or is_null_model(model));
create or replace macro is_own_model(curve) as curve_setting(curve, 'code') is not null;

-- The parameter that the column `delta` holds.
create or replace macro curve_axis(curve) as
    ifnull(curve_setting(curve, 'axis'), if(curve ^@ 'lfr ' and not is_own_model(curve), 'mu', 'delta'));

-- The same for a chart, where a built-in model's delta has a title of its own.
create or replace macro own_axis(curve) as
    case
        when is_own_model(curve) then if(' axis="" ' in curve, 'no axis', curve_axis(curve))
        when curve_axis(curve) = 'mu' then 'Mixing μ'
    end;

-- Its value where there are no groups. Only delta has one that goes without saying.
create or replace macro curve_baseline(curve, stated) as
    ifnull(stated, if(curve_axis(curve) = 'delta', 0, null));

-- What the curves that differ only in n have in common.
create or replace macro curve_family(curve) as regexp_replace(curve, ' n=\d+', '');

-- A value of the first paper's theory, or of Radicchi's for power laws, where that applies.
create or replace macro for_ppm(model, value) as if(model = 'ppm', value, null);
create or replace macro for_power_law(model, value) as if(model = 'powerlaw', value, null);

-- Whether equal energies in every row can only be chance.
create or replace macro energy_varies(model, n, k, delta) as
    model in ('sbm', 'dcsbm') or ifnull(for_ppm(model, bulk_radius(n, k, delta) > 0), false);

-- Where groups or degrees are unequal, delta also moves the degrees, and ΔE with them.
create or replace macro delta_moves_degrees(model, curve) as
    model = 'dcsbm' or (model = 'sbm' and regexp_matches(curve, ' (sizes|matrix)='));

create or replace macro ds_varies(model) as model != 'regular';

-- Radicchi's Eqs. 10 and 12. A block model's threshold is an eigenvalue problem, so its rows
-- bring it.
create or replace macro curve_threshold(model, k, stored) as
    case model when 'ppm' then threshold(k) when 'regular' then 2 * threshold(k) else stored end;

create or replace macro model_second_eigenvalue(model, k, delta) as
    case model
        when 'ppm' then second_eigenvalue_theory(k, delta)
        when 'regular' then regular_theory(k, abs(delta))
    end;

-- His Eqs. 9, 11 and 13. The last holds only where the groups are detectable.
create or replace macro model_modularity(model, n, k, gamma, delta) as
    case model
        when 'ppm' then modularity_theory(k, delta)
        when 'regular' then regular_theory(k, delta)
        when 'powerlaw' then if(delta > 0, delta / 2 * zeta_ratio(n, gamma), null)
    end;

-- A method's name in words. A user's own keeps its spelling.
create or replace macro method_name(label) as
    case label
        when 'belief_propagation' then 'belief propagation'
        when 'learnt_belief_propagation' then 'learnt belief propagation'
        when 'bethe_hessian' then 'Bethe Hessian'
        when 'tuned_bethe_hessian' then 'tuned Bethe Hessian'
        when 'non_backtracking' then 'non-backtracking'
        when 'laplacian' then 'Laplacian'
        when 'leiden' then 'Leiden'
        else label
    end;
