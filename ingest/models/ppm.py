"""The planted-partition model: two equal groups and independent edges."""

from dataclasses import dataclass

from ingest.models.blocks import BlockModel


@dataclass(frozen=True, eq=False)
class PlantedPartition(BlockModel):
    """p_aa = k_aa/(n - 2) inside the groups and p_ab = k_ab/n between them, with no loops.

    k = (k_aa + k_ab)/2 is the mean degree and delta = k_aa - k_ab.
    """

    name = "ppm"

    @property
    def p_aa(self) -> float:
        return float(self.probabilities[0][0, 0])

    @property
    def p_ab(self) -> float:
        return float(self.probabilities[0][0, 1])
