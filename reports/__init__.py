"""Charts of a store's views, and the page that holds them."""

from reports.charts.correlation import correlation
from reports.charts.delta_energy import delta_energy
from reports.charts.detection import detection
from reports.charts.eigenvector import eigenvector
from reports.charts.energy_slope import energy_slope
from reports.charts.modularity import modularity
from reports.charts.projection import projection
from reports.charts.residuals import residuals
from reports.charts.second_eigenvalue import second_eigenvalue
from reports.charts.spectrum import spectrum
from reports.charts.thresholds import thresholds
from reports.document import page

__all__ = [
    "correlation",
    "delta_energy",
    "detection",
    "eigenvector",
    "energy_slope",
    "modularity",
    "page",
    "projection",
    "residuals",
    "second_eigenvalue",
    "spectrum",
    "thresholds",
]
