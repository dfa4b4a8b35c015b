"""A file of one of the game's own types: what its cook function makes, and its named outputs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from cook_rules.drafts.game_type import GameDraft, GameFunction, GameType, Output, SourceFile, source_file
from cook_rules.drafts.source import Linker, Part, Sibling, Source
from cook_rules.errors import CookError
from cook_rules.importers.registry import Registry
from cook_rules.importers.settings import ImportSettings

_NAME = re.compile(r"[^\x00-\x1f\\/#]{0,200}")


def read(source: Source, settings: ImportSettings) -> Iterator[Part]:
    game_type = settings.game_type
    assert game_type
    outputs = {}
    if game_type.outputs:
        outputs = GameFunction(game_type, game_type.outputs)(_tracked(source), dict(settings.game_settings))
        _check_outputs(outputs, game_type)
    parts = [part for name, output in outputs.items() for part in _parts(name, output, source, settings)]
    if game_type.cook:
        build = partial(_draft, game_type, source, {f"#{part.name}" for part in parts})
        yield Part("file", "", build, extension=game_type.payload_extension)
    yield from parts


def _tracked(source: Source) -> SourceFile:
    return source_file(source.path, source.data, lambda reference: _tracked(source.open(reference)))


def _draft(game_type: GameType, source: Source, own_outputs: set[str], link: Linker) -> GameDraft:
    def listed(function: str) -> list[str]:
        names = GameFunction(game_type, function)(_tracked(source)) if function else []
        if isinstance(names, str | None) or not all(isinstance(name, str) for name in names):
            raise CookError(f"its type's {function} returned {names!r:.60}; make it return a list of paths")
        return list(names)

    opened = {name: source.open(name) for name in listed(game_type.inputs)}
    inputs = {name: SourceFile(file.path, file.data) for name, file in opened.items()}
    uuids = {
        name: link(Sibling(name[1:]) if name in own_outputs else name, "").uuid
        for name in listed(game_type.references)
    }
    cook = GameFunction(game_type, game_type.cook)
    return GameDraft(cook, SourceFile(source.path, source.data), inputs, uuids)


def _check_outputs(outputs: object, game_type: GameType) -> None:
    def wrong(cause: str, cure: str) -> CookError:
        return CookError(f"its type's {game_type.outputs} returned {cause}; {cure}")

    if not isinstance(outputs, Mapping):
        raise wrong(type(outputs).__name__, "make it return a dict of names and outputs")
    for name, output in outputs.items():
        if not isinstance(name, str) or not _NAME.fullmatch(name) or (not name and game_type.cook):
            raise wrong(f"the name {name!r}", 'use text without / or #, and "" only if there is no cook')
        data, extension = output if isinstance(output, Output) else (output, "bin")
        if not isinstance(data, bytes) or not re.fullmatch(r"\.?\w{1,50}(\.\w{1,50})?", str(extension)):
            raise wrong(f"{output!r:.60} as {name!r}", 'give bytes, or an Output such as Output(data, "png")')


def _parts(name: str, output: bytes | Output, source: Source, settings: ImportSettings) -> list[Part]:
    """A handed output is read by the importer of its extension, and its own parts go beneath its name."""
    assert settings.game_type
    if isinstance(output, bytes):
        return [Part("file", name, lambda _: output, extension=settings.game_type.payload_extension)]
    extension = output.extension.lower().lstrip(".")
    importer = Registry().for_path(f"output.{extension}")
    settings = settings._replace(part_scope=name and f"{name}/")
    parts = importer.read(source.made(output.data, extension), settings)
    if importer.may_copy and not parts:
        return [Part("file", name, lambda _: output.data, extension=extension)]

    def beneath(part: Part) -> Part:
        return replace(part, name="/".join(filter(None, (name, part.name))), scope=name)

    return [beneath(part) for part in parts]
