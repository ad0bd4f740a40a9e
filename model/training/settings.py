"""The models that can be trained, each with its settings class. No torch is imported."""

from ...capture.errors import SalScopeError, listed
from ..predictors.photo.settings import PhotoPlusSettings
from ..predictors.plus.settings import SalGailPlusSettings
from ..predictors.salgail.settings import SalGailSettings
from ..predictors.video.settings import TRAINABLE_ON_CLIPS
from .common import TrainingSettings

__all__ = ["TRAINABLE", "TrainingSettings", "settings_class"]

TRAINABLE: dict[str, type[TrainingSettings]] = {
    "salgail-plus": SalGailPlusSettings,
    "salgail": SalGailSettings,
    **TRAINABLE_ON_CLIPS,
    "photo-plus": PhotoPlusSettings,
}


def settings_class(model: str) -> type[TrainingSettings]:
    if model not in TRAINABLE:
        raise SalScopeError(f"{model} cannot be trained. Choose from {listed(TRAINABLE)}.")
    return TRAINABLE[model]
