-- One row a group found in a real network, numbered from 0 by falling size.
-- Reads: realizations, _divisions, _kept_networks
with listed as (
    select
        curve,
        generate_subscripts(group_size, 1) - 1 as found,
        unnest(columns('^group_(.*)')) as '\1'
    from _divisions semi join realizations using (curve)
)

select network, id, listed.*
from listed join _kept_networks on id = curve_setting(curve, 'id')
order by network, id, found
