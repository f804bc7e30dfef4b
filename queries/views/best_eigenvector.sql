-- One row a point: what the signs of A's best eigenvector recover, and of its second.
-- The best is picked with the true groups in hand, so at delta = 0 it shows what luck gives.
-- Reads: realizations
select
    $curve, delta,
    count(*) as realizations,
    avg(best_vector_overlap) as overlap,
    standard_error(best_vector_overlap) as overlap_se,
    avg(best_vector_weight) as weight,
    standard_error(best_vector_weight) as weight_se,
    avg(best_vector_eigenvalue) as eigenvalue,
    median(best_vector_rank) as rank,
    avg(second_vector_overlap) as second_overlap,
    standard_error(second_vector_overlap) as second_overlap_se
from realizations
where best_vector_overlap is not null
group by $curve, delta
order by model, n, k, gamma, curve, delta
