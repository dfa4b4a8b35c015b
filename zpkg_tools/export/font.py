"""A font's page as a picture."""

from PIL import Image

from pakformat import Entry, Mount, PakError
from pakformat.payloads import load_font, load_texture
from zpkg_tools.export.png import to_image


def font_page_image(mount: Mount, entry: Entry, number: int, level: int) -> Image.Image:
    pages = load_font(mount.read(entry.uuid)).pages
    if not 0 <= number < len(pages):
        raise PakError(f"{entry.path} has no page {number}; `zpkg info` lists its pages, which count from 0")
    return to_image(load_texture(mount.read(pages[number].texture)), level)
