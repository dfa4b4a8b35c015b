"""What of a source is used as it came: its blocks, or else its own mips."""

from dataclasses import replace

from cook_rules.drafts.texture import Picture, TextureDraft, level_size
from cook_rules.kinds.texture.alpha import is_nearly_opaque
from cook_rules.kinds.texture.settings import TextureSettings
from pakformat.payloads.texture import Texture
from pakformat.schema.texture_formats import FORMATS


def suits_as_it_is(draft: TextureDraft, settings: TextureSettings) -> bool:
    blocks = draft.blocks
    if blocks is None or settings.flip_green or (settings.premultiply and not blocks.premultiplied):
        return False
    if settings.named_format:
        suits = blocks.format in (settings.format, f"{settings.format}_rgb")
    else:
        suits = blocks.format.startswith((*settings.device.block_formats, settings.device.hdr_format))
        suits |= settings.format == "keep" and FORMATS[blocks.format].block_width == 1
    return suits and (not draft.ignores_block_alpha or _samples_as_opaque(blocks))


def keepable_blocks(draft: TextureDraft, settings: TextureSettings) -> Texture | None:
    if not (blocks := draft.blocks) or not suits_as_it_is(draft, settings):
        return None
    for level in range(len(blocks.levels)):
        width, height = blocks.level_size(level)
        if max(width, height) <= settings.max_size:
            return replace(blocks, width=width, height=height, levels=blocks.levels[level:])
    return None


def _samples_as_opaque(blocks: Texture) -> bool:
    from zpkg_tools.pixels import decode_pixels

    return all(
        is_nearly_opaque(decode_pixels(blocks.image(0, index), blocks.format, blocks.width, blocks.height))
        for index in range(blocks.images_in(0))
    )


def fitted_size(pictures: list[Picture], settings: TextureSettings) -> tuple[int, int]:
    """Layers are brought to the largest one's size. A source's own mips can only be dropped, not scaled."""
    width, height = max(p.width for p in pictures), max(p.height for p in pictures)
    for level in range(min(p.level_count for p in pictures) if settings.mips else 0):
        if max(size := level_size(width, height, level)) <= settings.max_size:
            return size
    scale = min(settings.max_size / max(width, height), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def given_levels(picture: Picture, size: tuple[int, int], count: int) -> range:
    """The picture's levels that begin a chain of `size`. If none has that size, the one to scale."""
    sizes = [level_size(picture.width, picture.height, level) for level in range(picture.level_count)]
    if count > 1 and size in sizes:
        return range(sizes.index(size), picture.level_count)
    return range(1)
