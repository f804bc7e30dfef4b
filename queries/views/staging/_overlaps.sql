-- One row a graph and method. Where a point has no scores of a method, its rows' own column serves.
-- `label` tells two versions of a method apart.
-- Reads: realizations
with own_columns as (
    select $curve, delta, kesten_stigum, method, 'built-in' as code, overlap
    from (
        select
            $curve, delta, kesten_stigum,
            modularity_overlap as modularity, bethe_hessian_overlap as bethe_hessian
        from realizations
    )
    unpivot (overlap for method in (modularity, bethe_hessian))
),

labels as (
    select
        curve, method, code,
        count(*) over (partition by curve, method) > 1 or method in ('modularity', 'bethe_hessian')
            as is_shared,
        method || if(is_shared and code != 'built-in', '_' || code[:6], '') as label
    from (select distinct curve, method, code from stored_scores())
)

select
    $curve, delta, kesten_stigum, method, code, label,
    overlap, ami, groups_found, seconds, true_parameters
from stored_scores() join labels using (curve, method, code)
where overlap is not null
union all by name
-- Unlike an anti join, this lets a filter on the curve reach both sides.
select * exclude (scored), method as label, false as true_parameters
from own_columns
left join (select distinct curve, delta, method, code, true as scored from stored_scores())
    using (curve, delta, method, code)
where scored is null
