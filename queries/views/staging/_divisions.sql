-- One row a real network whose groups have been sought: the latest answer.
from stored_divisions()
qualify row_number() over (partition by curve order by stated desc, id) = 1
