"""The steps that every model goes through, in their order."""

from cook_rules.drafts.source import Part
from cook_rules.importers.models.model import Model
from cook_rules.importers.settings import ImportSettings


def ready_parts(model: Model, settings: ImportSettings) -> list[Part]:
    return list(model.parts.values())
