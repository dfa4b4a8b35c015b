"""An atlas's page, or one of its sprites, as a picture."""

from PIL import Image

from pakformat import Entry, Mount, PakError
from pakformat.payloads import load_atlas, load_texture
from zpkg_tools.export.png import to_image


def page_image(mount: Mount, entry: Entry, number: int, level: int) -> Image.Image:
    pages = load_atlas(mount.read(entry.uuid)).pages
    if not 0 <= number < len(pages):
        raise PakError(f"{entry.path} has no page {number}; `zpkg info` lists its pages, which count from 0")
    return to_image(load_texture(mount.read(pages[number].texture)), level)


def sprite_image(mount: Mount, entry: Entry, name: str) -> Image.Image:
    """With its trimmed border put back."""
    if not (sprite := load_atlas(mount.read(entry.uuid)).find(name)):
        raise PakError(f"{entry.path} has no sprite {name}; `zpkg info` lists their names")
    page = page_image(mount, entry, sprite.page, 0)
    image = Image.new(page.mode, (sprite.full_width, sprite.full_height))
    rectangle = page.crop((sprite.x, sprite.y, sprite.x + sprite.width, sprite.y + sprite.height))
    image.paste(rectangle, (sprite.offset_x, sprite.offset_y))
    return image
