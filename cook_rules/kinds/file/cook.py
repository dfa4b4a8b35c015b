"""Runs a game's own cook function."""

from typing import Any

from cook_rules.drafts.game_type import GameDraft, SourceFile, source_file
from cook_rules.errors import CookError
from cook_rules.kinds.kind import Workbench


def cook_file(draft: GameDraft, settings: dict[str, Any], bench: Workbench) -> bytes:
    def read_input(reference: str) -> SourceFile:
        if reference not in draft.inputs:
            raise CookError(f"its type's cook function reads {reference}; list that in the type's inputs")
        return draft.inputs[reference]

    payload = draft.cook(source_file(*draft.source, read_input), settings, draft.uuids)
    if not isinstance(payload, bytes | bytearray):
        raise CookError(f"its type's cook function returned {type(payload).__name__}; make it return bytes")
    return bytes(payload)
