"""An atlas's table and pages. Its source is no file, but the layout that the graph has made."""

from functools import partial

import msgspec

from cook_rules.drafts.picture_names import DIRECTX_NORMAL_MAP
from cook_rules.drafts.source import Linker, Part, Sibling, Source
from cook_rules.drafts.texture import SPRITES, TextureDraft
from cook_rules.importers.atlas.layout import Layout, PageLayout, Sort, page_name
from cook_rules.importers.atlas.measure import measure_file
from cook_rules.importers.atlas.page import PagePicture
from cook_rules.importers.atlas.settings import SpriteSettings
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.settings import Pairs
from pakformat.payloads.atlas import encode_atlas
from pakformat.schema.atlas import Atlas, Frame, OutlinePoint, Page, Sequence, Sprite


def read(source: Source, settings: ImportSettings) -> list[Part]:
    layout = msgspec.msgpack.decode(source.data, type=Layout)
    pages = [
        Part("texture", page_name(number), partial(_page, source, layout, page), implied=_implied(page.sort))
        for number, page in enumerate(layout.pages)
    ]
    return [Part("atlas", "", partial(_table, layout)), *pages]


def measure(source: Source, told: Pairs) -> bytes:
    given = dict(told)
    all_frames = given.pop("all_frames", True)
    return msgspec.msgpack.encode(measure_file(source, SpriteSettings(**given), all_frames))


def _implied(sort: Sort) -> tuple[tuple[str, str], ...]:
    usage = (("implied_usage", sort.usage), ("implied_by", SPRITES))
    return (*usage, ("named_as", DIRECTX_NORMAL_MAP)) if sort.is_y_down else usage


def _page(source: Source, layout: Layout, page: PageLayout, link: Linker) -> TextureDraft:
    picture, cells = PagePicture(source, page, layout.margin), [cell.box for cell in page.cells]
    sprite_boxes = [cell.rectangle(layout.margin) for cell in page.cells]
    exact_boxes = [box for box, cell in zip(sprite_boxes, page.cells, strict=True) if not cell.is_lossy]
    return TextureDraft(
        [picture],
        cells=cells,
        sprite_boxes=sprite_boxes,
        exact_boxes=exact_boxes,
        max_levels=layout.level_count,
    )


def _table(layout: Layout, link: Linker) -> bytes:
    atlas = Atlas(layout.margin, [], [])
    for number, page in enumerate(layout.pages):
        atlas.pages.append(Page(link(Sibling(page_name(number)), "texture").uuid, page.width, page.height))
        for cell in page.cells:
            rectangle = cell.rectangle(layout.margin)
            for name, offset, full_size, pivot, borders, points in cell.members:
                outline = tuple(OutlinePoint(*point) for point in points)
                atlas.sprites.append(
                    Sprite(name, number, *rectangle, *offset, *full_size, pivot, borders, outline)
                )
    sprites = {sprite.name: sprite for sprite in atlas.sprites}
    for name, extension, plays, times in layout.timelines:
        frames = [Frame(sprites[sprite], seconds) for sprite, seconds in times]
        atlas.sequences.append(Sequence(name, len(name.removesuffix(extension).encode()), plays, frames))
    return encode_atlas(atlas)
