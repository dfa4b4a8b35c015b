"""A file of one of the game's own types."""

from cook_rules.cookers.game_type import GameDraft, GameFunction
from cook_rules.core.asset_type import SourceFile
from cook_rules.core.settings import Settings
from cook_rules.core.source import Linker, Part, Source


def read(source: Source, settings: Settings) -> list[Part]:
    game_type = settings["type"]

    def build(link: Linker) -> GameDraft:
        names = []
        if game_type.references:
            names = GameFunction(game_type, game_type.references)(SourceFile(source.path, source.data))
        uuids = {name: link(name, "").uuid for name in names}
        return GameDraft(GameFunction(game_type, game_type.cook), source.path, source.data, uuids)

    return [Part("file", "", build)]
