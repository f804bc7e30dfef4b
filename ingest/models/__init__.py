"""The random-graph models, one to a file."""

from ingest.models.base import Model, spell
from ingest.models.powerlaw import PowerLaw
from ingest.models.ppm import PlantedPartition
from ingest.models.regular import Regular
from store.errors import unknown

__all__ = ["MODELS", "Model", "model_named", "point_on", "spell"]

MODELS: dict[str, type[Model]] = {
    model.name: model for model in (PlantedPartition, Regular, PowerLaw)
}


def model_named(name: str) -> type[Model]:
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    return MODELS[name]


def point_on(curve: str, delta: float) -> Model:
    """The model that a row's `curve` and `delta` name."""
    name, *settings = curve.split()
    parameters = {key: float(value) for key, value in (each.split("=") for each in settings)}
    return model_named(name)(**parameters, delta=delta)  # type: ignore[arg-type]
