-- One row a curve whose baseline its user has stated: the latest such statement.
select curve, arg_max(baseline, stated) as stated_baseline from stored_baselines() group by curve
