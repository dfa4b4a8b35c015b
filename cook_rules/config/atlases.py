"""An `[[atlas]]` table of `cook.toml`, and the layout that it makes of its sprites."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import lcm
from typing import Annotated, Any, NamedTuple

import msgspec

from cook_rules.config.gathered import Gathered, Member, PartSettings
from cook_rules.config.sidecar import SUFFIX
from cook_rules.config.sprites import SpriteFile, faults_of, idle_settings, requests_of, timelines_of
from cook_rules.drafts.picture_names import DIRECTX_NORMAL_MAP, company, role_of, set_name
from cook_rules.drafts.texture import MAX_TEXTURE_SIDE
from cook_rules.errors import NOTE, Misconfigured, Problem, nearest
from cook_rules.importers.atlas.layout import Layout, Measure, Request, Sort, Spacing, lay_out, page_name
from cook_rules.importers.atlas.settings import MEASURING_SETTINGS, SpriteSettings
from cook_rules.importers.registry import ATLAS, IMAGE
from cook_rules.kinds.kind import Traits
from cook_rules.kinds.texture.evidence import weigh
from cook_rules.kinds.texture.settings import TextureSettings
from cook_rules.parsing import values
from cook_rules.parsing.paths import locate
from cook_rules.parsing.patterns import parse_patterns
from cook_rules.parsing.settings import Pairs, fields_of, parse_settings

_FILE_PATH = re.compile(r"(?!.*\{locale\})[^\x00-\x1f#*?]{0,999}[^\x00-\x1f#*?/\\.]")
_OWN_KEYS = ("path", "match", "exclude")
# Those that a user would miss if a sprite had them and its page did not.
_VISIBLE_SETTINGS = ("format", "max_size", "premultiply", "flip_green", "transparency")


class AtlasOptions(NamedTuple):
    page_size: Annotated[int, values.whole_number(1, MAX_TEXTURE_SIDE)] = 2048
    padding: Annotated[int, values.whole_number(0, 256)] = 2
    trim: Annotated[bool, values.boolean] = True
    mip_levels: Annotated[int, values.whole_number(1, 8)] = 1


@dataclass(frozen=True)
class Atlas(Gathered):
    importer, member_importer = ATLAS, IMAGE
    noun, member_noun = "atlas", "image"

    options: AtlasOptions

    def measuring(self, given: dict[str, Any]) -> Pairs:
        return tuple((name, given[name]) for name in MEASURING_SETTINGS if name in given)

    def compose(self, members: list[Member], part_settings: PartSettings) -> tuple[bytes, list[Problem]]:
        def page_settings(number: int, side: int, usage: str) -> Iterator[TextureSettings]:
            """One for each class of alpha, which is not known until the page is drawn."""
            for alpha in ("opaque", "cutout", "blended"):
                traits = Traits(side, 8, alpha)
                yield TextureSettings(**part_settings("texture", page_name(number), traits, usage))

        decoder = msgspec.msgpack.Decoder(Measure)
        measures = {member.path: decoder.decode(member.measure) for member in members}
        own_settings = {member.path: member.settings() for member in members}
        sorts = _sorts(measures, own_settings)
        files = {
            m.path: SpriteFile(m.path, measures[m.path], _sprite_settings(m), sorts[m.path]) for m in members
        }
        if problems := list(faults_of(files)):
            return b"", problems
        timelines, notes = timelines_of(files, self.path)
        sprites = requests_of(files, timelines, self.options.trim)
        first_usage = min((sort.usage for sort in sorts.values()), default="color")
        # A rule may select a page by its number or its size, and so change the spacing, and that the pages.
        pages, spacing = set(page_settings(0, self.options.page_size, first_usage)), None
        while (wanted := self._spacing(pages)) != spacing:
            spacing = wanted
            if problems := self._too_large(sprites, spacing):
                return b"", problems
            layout = Layout(spacing.margin, spacing.level_count, lay_out(sprites, spacing), timelines)
            for number, page in enumerate(layout.pages):
                pages.update(page_settings(number, max(page.width, page.height), page.sort.usage))
        notes += (*idle_settings(files, timelines), *self._unheeded_settings(own_settings, pages))
        return msgspec.msgpack.encode(layout), notes

    def paths_read(self, source: bytes, part: int) -> list[str]:
        pages = msgspec.msgpack.decode(source, type=Layout).pages
        return list(dict.fromkeys(cell.texels.path for cell in pages[part - 1].cells)) if part else []

    def _spacing(self, pages: set[TextureSettings]) -> Spacing:
        """One that suits them all."""
        across, down = zip(*(page.block_shape for page in pages), strict=True)
        return Spacing(
            page_size=min(self.options.page_size, *(page.max_size for page in pages)),
            padding=self.options.padding,
            level_count=self.options.mip_levels if any(page.mips for page in pages) else 1,
            block=(lcm(*across), lcm(*down)),
        )

    def _too_large(self, sprites: list[Request], spacing: Spacing) -> list[Problem]:
        """One for each file."""
        limit, problems = "page_size" if spacing.page_size == self.options.page_size else "max_size", {}
        for sprite in sprites:
            if (needed := spacing.page_size_for(sprite)) > spacing.page_size:
                _, _, width, height = sprite.crop.box
                problems[sprite.path] = Problem(
                    sprite.path,
                    f"its {width}x{height} texels, padded and aligned, need a page of {needed}, "
                    f"but those of {self.path} have {spacing.page_size}; "
                    f"raise the atlas's {limit}, make the sprite smaller, or add it to the atlas's exclude",
                )
        return list(problems.values())

    def _unheeded_settings(
        self, sprites: dict[str, dict[str, Any]], pages: set[TextureSettings]
    ) -> list[Problem]:
        """One note, for the first sprite that is given what no page is."""
        heeded = {
            name: {TextureSettings._field_defaults[name], *(getattr(page, name) for page in pages)}
            for name in _VISIBLE_SETTINGS
        }
        for path, settings in sprites.items():
            if name := next((name for name in heeded if settings[name] not in heeded[name]), None):
                cure = f'set that in a [[rule]] with match = "{self.path}"'
                return [Problem(path, f"its {name} does not reach its page; {cure}", NOTE)]
        return []


def _sprite_settings(member: Member) -> SpriteSettings:
    given = member.given()
    return SpriteSettings(**{name: given[name] for name in SpriteSettings._fields if name in given})


def _sorts(measures: dict[str, Measure], settings: dict[str, dict[str, Any]]) -> dict[str, Sort]:
    """A sprite's usage is found as a loose picture's is, with the other sprites as the files beside it."""
    roles, sets = {path: role_of(path) for path in measures}, dict[str, set[str]]()
    for path in measures:
        sets.setdefault(set_name(path), set()).add(path)

    def sort_of(path: str, role: str) -> Sort:
        beside = company(sets[set_name(path)] - {path}) if role else ""
        usage = settings[path]["usage"] or weigh(role, measures[path].appearance, beside).usage
        return Sort(
            usage, usage == "normal" and role == DIRECTX_NORMAL_MAP and settings[path]["flip_green"] is None
        )

    return {path: sort_of(path, role) for path, role in roles.items()}


def parse_atlas(table: Mapping[str, Any]) -> Atlas:
    given, fields = {key.strip().lower(): value for key, value in table.items()}, fields_of(AtlasOptions)
    if unknown := next((key for key in given if key not in (*fields, *_OWN_KEYS)), None):
        cure = f"did you mean {nearest(unknown, [*fields, *_OWN_KEYS])!r}?"
        if unknown in (*TextureSettings._fields, "chunk") and unknown != "mips":
            cure = "use it in a [[rule]] whose match is the atlas's path"
        if unknown in (*SpriteSettings._fields, *MEASURING_SETTINGS):
            cure = "use it in a [[rule]] that matches its sprites"
        raise Misconfigured(f"an atlas has no key {unknown!r}; {cure}")
    path = _path(given.pop("path", None))
    patterns, excluded = (parse_patterns(given.pop(key, [])) for key in ("match", "exclude"))
    if not patterns:
        raise Misconfigured('it has no pattern; add one such as match = "ui/icons/**"')
    return Atlas(path, patterns, excluded, AtlasOptions(**parse_settings(given, fields, "")))


def _path(written: object) -> str:
    if written is None:
        raise Misconfigured('it has no path; add one such as path = "ui/icons.atlas"')
    text = written.strip() if isinstance(written, str) else ""
    path = locate("", text) if _FILE_PATH.fullmatch(text) else None
    if not path or path.lower().endswith(SUFFIX) or path.lower() == "cook.toml":
        raise Misconfigured(
            f"path is {written!r:.60}, but must be an asset's path in this folder, without # * ? or {{locale}}; "
            'write one like "ui/icons.atlas"'
        )
    return path
