"""An SCons tool that cooks game assets into ZPKG paks. The names below are the public API."""

from typing import Any

from cook_rules.asset_type import AssetType
from cook_rules.drafts.game_type import Output, SourceFile
from cook_rules.errors import CookError
from cook_rules.system.garbage import collection_paused

__all__ = ["AssetType", "CookError", "Output", "SourceFile", "exists", "generate"]


def generate(env: Any) -> None:
    """Adds the Builders to an SCons environment."""
    with collection_paused():
        from cook_rules.scons.tool import install  # workers import this package without SCons

    install(env)


def exists(env: Any) -> bool:
    return True
