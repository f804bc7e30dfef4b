"""The random-graph models, one to a file."""

from ingest.models.base import Model, Planted
from ingest.models.dcsbm import DegreeCorrected
from ingest.models.lfr import LFR
from ingest.models.powerlaw import PowerLaw
from ingest.models.ppm import PlantedPartition
from ingest.models.regular import Regular
from ingest.models.sbm import StochasticBlocks

__all__ = ["MODELS", "Model", "owners"]

MODELS: dict[str, type[Planted]] = {
    model.name: model
    for model in (PlantedPartition, Regular, PowerLaw, StochasticBlocks, DegreeCorrected, LFR)
}


def owners(parameter: str) -> list[str]:
    return [name for name, model in MODELS.items() if parameter in model.options()]
