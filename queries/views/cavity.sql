-- One row a curve and delta: the cavity theory at the curve's own n, between its points too.
-- A curve has a record for each run's grid. They agree where they meet, unless the theory was revised.
with listed as (
    select
        curve, revision, unnest(delta) as delta,
        unnest(columns(* exclude (curve, id, revision, delta, mass, mass_error)))
    from stored_theory()
)

select curve, delta, arg_max(columns(* exclude (curve, delta, revision)), revision)
from listed
group by curve, delta
order by curve, delta
