"""The steps that every model goes through, in their order."""

from collections.abc import Sequence

from cook_rules.drafts.source import Part
from cook_rules.importers.models.clips import cut_clips
from cook_rules.importers.models.collision.step import add_collision
from cook_rules.importers.models.lods.step import merge_lods
from cook_rules.importers.models.model import Model
from cook_rules.importers.settings import ImportSettings


def ready_parts(model: Model, settings: ImportSettings, lod_groups: Sequence[list[int]] = ()) -> list[Part]:
    merge_lods(model, lod_groups, settings.name_conventions)
    add_collision(model, settings)
    if settings.clips:
        cut_clips(model, settings.clips)
    return list(model.parts.values())
