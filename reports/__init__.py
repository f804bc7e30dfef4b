"""Charts of a store's views, and the page that holds them."""

from reports.charts.delta_energy import delta_energy
from reports.charts.energy_slope import energy_slope
from reports.charts.residuals import residuals
from reports.charts.second_eigenvalue import second_eigenvalue
from reports.charts.spectrum import spectrum
from reports.document import page

__all__ = ["delta_energy", "energy_slope", "page", "residuals", "second_eigenvalue", "spectrum"]
