"""What an atlas's files and their settings ask for: the sprites to place, and the sequences of them."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from cook_rules.errors import MISCONFIGURED, NOTE, Problem
from cook_rules.importers.atlas.layout import Measure, Request, Sort, Timeline
from cook_rules.importers.atlas.sequences import numbered_sequences
from cook_rules.importers.atlas.settings import SpriteSettings
from pakformat.sprite_names import folded

_FRAME_RATE = 10


class SpriteFile(NamedTuple):
    path: str
    measure: Measure
    settings: SpriteSettings
    sort: Sort

    @property
    def is_sequence(self) -> bool:
        """By itself, as an animated file or a sheet is."""
        return bool(self.measure.durations or self.settings.grid)

    @property
    def names(self) -> list[str]:
        return [self.path, *(f"{self.path}#{number}" for number in range(1, len(self.measure.shapes)))]

    @property
    def frames(self) -> Iterator[tuple[str, float]]:
        rate, own = self.settings.frame_rate, self.measure.durations
        for number, name in enumerate(self.names):
            yield name, own[number] if own and not rate else 1 / (rate or _FRAME_RATE)


def timelines_of(files: dict[str, SpriteFile], atlas_path: str) -> tuple[list[Timeline], list[Problem]]:
    whole = [path for path, file in files.items() if file.is_sequence]
    stills = (path for path, file in files.items() if not file.is_sequence)
    numbered, notes = numbered_sequences(stills, whole, posixpath.splitext(atlas_path)[0])
    timelines = [_timeline(path, posixpath.splitext(path)[1], [files[path]]) for path in whole]
    timelines += [_timeline(name, "", [files[path] for path in paths]) for name, paths in numbered.items()]
    return sorted(timelines), notes


def _timeline(name: str, extension: str, files: list[SpriteFile]) -> Timeline:
    loops = next((file.settings.frame_loop for file in files if file.settings.frame_loop is not None), None)
    plays = files[0].measure.plays if loops is None else 0 if loops else 1
    return Timeline(name, extension, plays, [frame for file in files for frame in file.frames])


def requests_of(files: dict[str, SpriteFile], timelines: list[Timeline], trim: bool) -> list[Request]:
    """Borders are measured from a picture's edges, so a sprite that has them is not trimmed."""
    moving, requests = {name for own in timelines if len(own.frames) > 1 for name, _ in own.frames}, []
    for file in files.values():
        borders, is_lossy = file.settings.borders, file.measure.is_lossy
        for name, shape in zip(file.names, file.measure.shapes, strict=True):
            crop = shape.trimmed if trim and not any(borders) else shape.whole
            pivot = file.settings.pivot.within(shape.whole.box.width, shape.whole.box.height)
            requests.append(
                Request(name, file.path, shape, crop, pivot, borders, file.sort, is_lossy, name in moving)
            )
    return requests


def faults_of(files: dict[str, SpriteFile]) -> Iterator[Problem]:
    odd_paths = {folded(path): path for path in files if "#" in path}
    for path, file in files.items():
        (left, top, right, bottom), box = file.settings.borders, file.measure.shapes[0].whole.box
        if left + right > box.width or top + bottom > box.height:
            cause = f"its borders of {left}, {top}, {right} and {bottom} overlap in {box.width}x{box.height} texels"
            yield Problem(path, f"{cause}; make them smaller", MISCONFIGURED)
        for name in file.names[1:] if odd_paths else ():
            if other := odd_paths.get(folded(name)):
                yield Problem(other, f"a frame of {path} has the same name; rename one of the files")


def idle_settings(files: dict[str, SpriteFile], timelines: list[Timeline]) -> Iterator[Problem]:
    """A rule may well cover stills beside frames, so a setting is idle only if it does nothing for any sprite."""
    frames = {name for own in timelines for name, _ in own.frames}
    outlined = {path for path, file in files.items() if file.settings.outline_vertices}
    in_no_sequence = "as it is in no sequence; number its frames, or give it a grid"
    for name, served, reason in (
        ("frame_rate", frames, in_no_sequence),
        ("frame_loop", frames, in_no_sequence),
        ("outline_alpha", outlined, "as it has no outline; set outline_vertices"),
    ):
        default = SpriteSettings._field_defaults[name]
        having = [path for path, file in files.items() if getattr(file.settings, name) != default]
        if having and served.isdisjoint(having):
            yield Problem(having[0], f"its {name} does nothing, {reason}", NOTE)
