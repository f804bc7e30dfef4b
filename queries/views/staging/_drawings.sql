-- One row a point or network that has been drawn and still has rows: the latest drawing.
-- Reads: realizations
with latest as (
    from stored_drawings()
    qualify row_number() over (partition by curve, delta order by stated desc, id) = 1
)

select
    * exclude (id, stated),
    if(
        is_network(model),
        curve_setting(curve, 'name')
            || if(count(*) over (partition by curve_setting(curve, 'name')) > 1, ' ' || id[:6], ''),
        format('{}, {}={:g}', curve, ifnull(own_axis(curve), 'δ'), delta)
    ) as title
from latest join (select distinct $curve, delta from realizations) using (curve, delta)
