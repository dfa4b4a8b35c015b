"""An atlas's page, or one of its sprites or sequences, as a picture."""

import math

from PIL import Image

from pakformat import Entry, Mount, PakError
from pakformat.payloads import load_atlas, load_texture
from pakformat.schema.atlas import Sprite
from zpkg_tools.export.png import to_animated_png, to_image

_MAX_TEXELS = 1 << 29


def page_image(mount: Mount, entry: Entry, number: int, level: int) -> Image.Image:
    pages = load_atlas(mount.read(entry.uuid)).pages
    if not 0 <= number < len(pages):
        raise PakError(f"{entry.path} has no page {number}; `zpkg info` lists its pages, which count from 0")
    return to_image(load_texture(mount.read(pages[number].texture)), level)


def sprite_image(mount: Mount, entry: Entry, name: str) -> Image.Image:
    """With its trimmed border put back."""
    if not (sprite := load_atlas(mount.read(entry.uuid)).find(name)):
        raise PakError(f"{entry.path} has no sprite {name}; `zpkg info` lists their names")
    return _untrimmed(sprite, page_image(mount, entry, sprite.page, 0))


def sequence_png(mount: Mount, entry: Entry, name: str) -> bytes:
    """Its frames' pivots lie on one spot, to the nearest texel."""
    sequence = load_atlas(mount.read(entry.uuid)).sequence(name)
    sprites = [frame.sprite for frame in sequence.frames]
    pivot_x, pivot_y = (max(math.floor(sprite.pivot[axis]) for sprite in sprites) for axis in (0, 1))
    places = [(pivot_x - math.floor(own.pivot[0]), pivot_y - math.floor(own.pivot[1])) for own in sprites]
    ends = [(x + own.full_width, y + own.full_height) for own, (x, y) in zip(sprites, places, strict=True)]
    width, height = map(max, zip(*ends, strict=True))
    if width * height * len(sprites) > _MAX_TEXELS:
        raise PakError(
            f"{sequence.name} has {len(sprites)} frames of {width}x{height}; export each with --sprite"
        )
    pages = {number: page_image(mount, entry, number, 0) for number in {sprite.page for sprite in sprites}}
    images = [Image.new(pages[sprite.page].mode, (width, height)) for sprite in sprites]
    for image, sprite, place in zip(images, sprites, places, strict=True):
        image.paste(_untrimmed(sprite, pages[sprite.page]), place)
    return to_animated_png(images, [frame.duration for frame in sequence.frames], sequence.plays)


def _untrimmed(sprite: Sprite, page: Image.Image) -> Image.Image:
    image = Image.new(page.mode, (sprite.full_width, sprite.full_height))
    rectangle = page.crop((sprite.x, sprite.y, sprite.x + sprite.width, sprite.y + sprite.height))
    image.paste(rectangle, (sprite.offset_x, sprite.offset_y))
    return image
