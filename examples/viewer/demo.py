"""Draws the demo's courtyard, under a caption in each of its languages and a spinning coin: python demo.py PAK OUT.png

The picture is an animated PNG.
"""

import sys
from pathlib import Path

import moderngl
import numpy as np
from PIL import Image
from posing import placed_primitives
from uploading import upload
from viewer import SIZE, Renderer

from pakformat import Mount, PakError
from pakformat.payloads import load_atlas, load_font, load_languages, load_scene, load_strings, load_texture

SCENE, COINS = "courtyard.scene.json", 5
INK = (0.1, 0.13, 0.2, 1)


class Overlay:
    """Draws quads in pixels from the top left, over a picture."""

    def __init__(self, context, mount):
        self.context, self.mount, self.pages = context, mount, {}
        shaders = (Path(__file__).with_name(name).read_text() for name in ("overlay.vert", "overlay.frag"))
        self.program = context.program(vertex_shader=next(shaders), fragment_shader=next(shaders))
        self.program["screen"], self.program["ink"] = SIZE, INK
        self.array, self.canvas = context.vertex_array(self.program, []), context.texture(SIZE, 3)
        context.framebuffer([self.canvas]).use()
        context.enable_only(moderngl.BLEND)

    def start(self, picture):
        self.canvas.write(picture.tobytes())

    def picture(self):
        return Image.frombytes("RGB", SIZE, self.canvas.read())

    def quad(self, page, corners, uvs, spread=0):
        if page.texture not in self.pages:
            self.pages[page.texture] = upload(self.context, load_texture(self.mount.read(page.texture)))
        self.pages[page.texture].use(0)
        self.program["corners"], self.program["uvs"], self.program["spread"] = corners, uvs, spread
        self.array.render(moderngl.TRIANGLE_STRIP, 4)

    def sprite(self, atlas, sprite, x, y):
        quad = atlas.quad(sprite)
        self.quad(atlas.pages[sprite.page], np.add(quad[:4], (x, y, x, y)), quad[4:])

    def line(self, font, text, x, baseline, size):
        scale = size / font.size
        for before, character in zip(f"\0{text}", text, strict=False):
            glyph = font.glyph(character) or font.replacement
            x += font.kerning(before, character) * scale
            page, extent = font.pages[glyph.page], np.array([0, 0, glyph.width, glyph.height])
            corners = (extent + 2 * (glyph.left, glyph.top)) * scale + 2 * (x, baseline)
            self.quad(
                page,
                corners,
                (extent + 2 * (glyph.x, glyph.y)) / (2 * (page.width, page.height)),
                font.spread,
            )
            x += glyph.advance * scale


def captions(mount):
    for language in load_languages(mount.read("languages.zlang")).languages:
        strings = load_strings(mount.read(mount.localized("locale/{locale}.po", language.locale)[0].uuid))
        yield strings.pgettext("place", "Courtyard"), strings.ngettext("%d coin", "%d coins", COINS) % COINS


def main(pak, picture):
    with Mount().add(pak) as mount:
        renderer = Renderer(mount)
        renderer.light_with(load_texture(mount.read(load_scene(mount.read(SCENE)).environment)))
        courtyard = renderer.render(list(placed_primitives(mount, SCENE, None, 0)))
        font, atlas = load_font(mount.read("fonts/courtyard.ttf")), load_atlas(mount.read("sprites.atlas"))
        overlay, frames, pictures = Overlay(renderer.context, mount), atlas.sequence("coin").frames, []
        for frame in frames:
            overlay.start(courtyard)
            for left, (place, coins) in zip((40, 640), captions(mount), strict=False):
                overlay.sprite(atlas, frame.sprite, left, 42)
                overlay.line(font, place, left + 32, 40, 32)
                overlay.line(font, coins, left + 32, 66, 20)
            pictures.append(overlay.picture())
    durations = [1000 * frame.duration for frame in frames]
    pictures[0].save(picture, save_all=True, append_images=pictures[1:], duration=durations, optimize=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except PakError as error:
        sys.exit(str(error))
