-- One row a point or network that has been drawn and still has rows: the latest drawing.
-- Reads: realizations
with latest as (
    from stored_drawings()
    qualify row_number() over (partition by curve, delta order by stated desc, id) = 1
)

select * exclude (id, stated)
from latest join (select distinct $curve, delta from realizations) using (curve, delta)
