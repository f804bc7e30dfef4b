"""A mean adjusted by controls, in NumPy, for studies that keep no store."""

import numpy as np
from numpy.typing import NDArray


def intercept(design: NDArray[np.float64], values: NDArray[np.float64]) -> tuple[float, float]:
    """The first coefficient of a least-squares fit, and its standard error."""
    inverse = np.linalg.pinv(design)
    residuals = values - design @ (inverse @ values)
    variance = residuals @ residuals / (len(design) - np.linalg.matrix_rank(design))
    return float(inverse[0] @ values), float(np.sqrt(variance * inverse[0] @ inverse[0]))
