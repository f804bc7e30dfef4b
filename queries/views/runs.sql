-- One row a run. A run that is still going, or was killed, has the status 'started'.
select * from stored_runs()
qualify row_number() over (partition by run order by status = 'started') = 1
order by started
