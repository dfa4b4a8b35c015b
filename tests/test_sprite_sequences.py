"""An atlas's sequences, sheets and pivots, and the settings of its sprites."""

import numpy as np
import pytest

from cook_rules.importers.atlas.sequences import numbered_sequences
from cook_rules.importers.images import gif as gif_reader
from tests.support.animations import FLAMES, animated, gif, visible
from tests.support.samples import atlas, image, pixels, rule, sidecar, solid
from tests.support.sprites import as_files, cooked_atlas, sprite, untrimmed

EXACT = rule("ui.atlas", format="rgba8")
ATLAS = atlas("ui.atlas", "ui/**") + EXACT
RED = solid((200, 0, 0))


def pictures(sequence, pages):
    return visible([untrimmed(frame.sprite, pages) for frame in sequence.frames])


@pytest.mark.parametrize(
    "sequences",
    [
        {
            "a/run": [
                "a/run-1.png",
                "a/run_002.png",
                "a/Run 3.tga",
                "a/run4.png",
                "a/run.0005.png",
                "a/run (10).png",
            ]
        },
        {"run": ["run/0.png", "run/0007.png"], "run/top": ["run/top1.png"], "all": ["1.png", "2.png"]},
        {"run": ["run-1.png", "run-2.png"], "run_n": ["run-1_n.png", "run-2_n.png"]},
        {"gun 2 hit": ["gun 2 hit+0.png", "gun 2 hit+1.png"], "fog@2x": ["fog~0@2x.png", "fog~1@2x.png"]},
    ],
    ids=["spellings", "folders", "normal maps", "endless sky"],
)
def test_numbered_files_are_a_sequence_in_numeric_order(sequences):
    others = ["still.png", "fog@2x.png", "3d.png", "level 2 boss.png", "icon-16px.png"]
    paths = sorted([*others, *(path for frames in sequences.values() for path in frames)])
    assert numbered_sequences(paths, [], "all") == (sequences, [])


def test_frames_have_their_sprites_and_rates(tree):
    settings = ATLAS + rule("run*", frame_rate=20, frame_loop=False) + rule("run-10.png", frame_rate=2)
    files = {f"ui/{name}.png": RED for name in ("run-10", "run-9", "idle1", "idle2")}
    table, _ = cooked_atlas(tree.write(files | {"cook.toml": settings}))
    run, idle = table.sequence("run"), table.sequence("idle")
    assert [frame.sprite for frame in run.frames] == [table.find("ui/run-9.png"), table.find("ui/run-10.png")]
    assert [frame.duration for frame in run.frames + idle.frames] == pytest.approx([0.05, 0.5, 0.1, 0.1])
    assert (run.plays, idle.plays, run.duration) == (1, 0, pytest.approx(0.55))
    assert len({place[1:6] for place in table.sprites}) == 1


def test_an_animated_file_is_a_sequence_whose_path_finds_its_first_frame(tree):
    data = animated([*FLAMES, FLAMES[0]], "PNG", duration=[50, 200, 100, 30], loop=3)
    table, pages = cooked_atlas(tree.write({"ui/fire1.png": data, "cook.toml": ATLAS}))
    (fire,) = table.sequences
    assert np.array_equal(pictures(fire, pages), [*FLAMES, FLAMES[0]])
    assert [frame.duration for frame in fire.frames] == pytest.approx([0.05, 0.2, 0.1, 0.03])
    assert (fire.plays, fire.frames[0].sprite) == (3, table.find("ui/fire1.png"))
    assert fire.frames[3].sprite[1:] == fire.frames[0].sprite[1:]
    table, _ = cooked_atlas(tree.write({"ui/fire1.png.meta": sidecar(1, frame_rate=4, frame_loop=True)}))
    assert (table.sequence("fire1").duration, table.sequence("fire1").plays) == (1, 0)
    table, _ = cooked_atlas(tree.write({"ui/fire1.png.meta": sidecar(1, all_frames=False)}))
    assert len(table.sprites) == 1


def test_frames_on_many_pages_are_not_decoded_again_for_each(tree, monkeypatch):
    decoded, decode = [], gif_reader._decode
    monkeypatch.setattr(gif_reader, "_decode", lambda pieces: decoded.append(1) or decode(pieces))
    data = gif((1, 1), [(0, 0, [[1 + n]], 1, 7) for n in range(12)])
    settings = atlas("ui.atlas", "ui/**", page_size=5) + EXACT
    _, pages = cooked_atlas(tree.write({"ui/a.gif": data, "cook.toml": settings}))
    assert (len(pages), len(decoded)) == (12, 24)


def sheet_of(cells, columns, margin=0, spacing=0):
    spaced = [np.pad(cell, ((0, spacing), (0, spacing), (0, 0)), constant_values=255) for cell in cells]
    whole = np.vstack([np.hstack(spaced[n : n + columns]) for n in range(0, len(cells), columns)])
    return image(np.pad(whole[: -spacing or None, : -spacing or None], [(margin, margin)] * 2 + [(0, 0)]))


CELLS = [sprite(n, 4, 3, (n % 2, 1, 1 - n % 2, 0)) * (n in (0, 1, 3)) for n in range(6)]


@pytest.mark.parametrize(
    ("grid", "count"),
    [
        ({"columns": 3, "rows": 2}, 4),
        ({"cell": [5, 4], "margin": 2, "spacing": 1}, 4),
        ({"columns": 3, "rows": 2, "spacing": 3, "frames": 5}, 5),
    ],
)
def test_a_sheet_larger_than_a_page_is_cut_by_its_grid(tree, grid, count):
    sheet = sheet_of(CELLS, 3, grid.get("margin", 0), grid.get("spacing", 0))
    settings = atlas("ui.atlas", "ui/**", page_size=8) + EXACT + rule("walk.png", grid=grid)
    table, pages = cooked_atlas(tree.write({"ui/walk.png": sheet, "cook.toml": settings}))
    assert np.array_equal(pictures(table.sequence("walk"), pages), CELLS[:count])


def test_a_repainted_cell_cooks_one_page_and_a_pivot_none(tree):
    settings = atlas("ui.atlas", "ui/**", page_size=8) + EXACT
    own = {"grid": '{"cell": [5, 4]}'}
    tree.write(
        {"ui/a.png": sheet_of(CELLS, 3), "ui/a.png.meta": sidecar(1, **own), "cook.toml": settings}
    ).update()
    repainted = [CELLS[0], sprite(9, 4, 3, (1, 1, 0, 0)), *CELLS[2:]]
    assert tree.write({"ui/a.png": sheet_of(repainted, 3)}).update() == ["ui.atlas#page/1", "ui.atlas"]
    assert tree.write({"ui/a.png.meta": sidecar(1, pivot="top", **own)}).update() == ["ui.atlas"]
    assert tree.scanned == ["ui.atlas"]


def drawn(table, pages, place, level):
    """As a GPU would draw its quad, with bilinear sampling, at four points to each texel round the pivot."""
    quad, page = table.quad(place), pixels(pages[place.page], level) / 1
    page[..., :3] *= page[..., 3:] / 255
    points = np.arange(-32, 32, 0.5) + 0.25
    for axis, low, high, start, end in ((0, *quad[1::2]), (1, *quad[::2])):
        texels = (start + (points - low) / (high - low) * (end - start)) * page.shape[axis] - 0.5
        weights = np.maximum(1 - abs(texels[:, None] - np.arange(page.shape[axis])), 0)
        weights[(points < low) | (points > high)] = 0
        page = np.moveaxis(np.tensordot(weights, page, (1, axis)), 0, axis)
    return page


def waving(width, height, reach):
    """A body that stands still at the centre, and a hand that is `reach` to its left and above it."""
    texels = np.pad(sprite(1, 9, 9), [((height - 9) // 2,) * 2, ((width - 9) // 2,) * 2, (0, 0)])
    texels[height // 2 - reach, width // 2 - reach] = 255
    return texels


WAVE = {f"ui/wave{n}.png": waving(41 + 2 * n, 47 - 2 * n, 14 + n) for n in range(4)}


def test_frames_of_any_size_and_trim_are_drawn_where_their_sources_are(tree):
    frames = WAVE | {
        "ui/wave8.png": sprite(1, 4, 6, (3, 0, 1, 4)),
        "ui/wave9.png": sprite(2, 3, 3, (0, 5, 4, 0)),
    }
    table, pages = cooked_atlas(
        tree.write(as_files(frames) | {"cook.toml": ATLAS + rule("ui/*", pivot="center")})
    )
    for frame, source in zip(table.sequence("wave").frames, frames.values(), strict=True):
        quad, page = table.quad(frame.sprite), pixels(pages[0])
        u0, v0, u1, v1 = np.rint(np.multiply(quad[4:], page.shape[1::-1] * 2)).astype(int)
        left, top, right, bottom = np.add(quad[:4], np.divide(source.shape[1::-1] * 2, 2))
        assert left % 1 == top % 1 == 0
        canvas = np.zeros_like(source)
        canvas[int(top) : int(bottom), int(left) : int(right)] = page[v0:v1, u0:u1]
        assert np.array_equal(visible(canvas), source)
        assert u1 - u0 < source.shape[1]


def test_what_stands_still_is_the_same_in_every_frame_at_every_mip(tree):
    def views(trim):
        settings = atlas("ui.atlas", "ui/**", mip_levels=3, trim=trim) + EXACT + rule("ui/*", pivot="center")
        table, pages = cooked_atlas(tree.write(as_files(WAVE) | {"cook.toml": settings}))
        frames = table.sequence("wave").frames
        return np.array([[drawn(table, pages, frame.sprite, level) for frame in frames] for level in (1, 2)])

    trimmed, whole = views(True), views(False)
    assert np.abs(trimmed - whole).max() < 0.01
    body = trimmed[:, :, 52:, 52:]
    assert body.max() > 100 and np.abs(body - body[:, :1]).max() < 0.01


@pytest.mark.parametrize(
    ("given", "pivot"),
    [
        ("center", (3.5, 2)),
        ("Bottom-Left", (0, 4)),
        ("right", (7, 2)),
        ([0.25, 1], (1.75, 4)),
        ("-3px, 0.5", (-3, 2)),
    ],
)
def test_a_pivot_is_a_place_a_share_or_texels(tree, given, pivot):
    files = {
        "ui/a.png": image(sprite(1, 5, 3, (2, 1, 0, 0))),
        "cook.toml": ATLAS + rule("a.png", pivot=given),
    }
    table, _ = cooked_atlas(tree.write(files))
    assert table.quad(table.sprites[0])[:4] == (2 - pivot[0], 1 - pivot[1], 7 - pivot[0], 4 - pivot[1])


def test_a_sprite_with_borders_is_not_trimmed(tree):
    files = {
        "ui/a.png": image(sprite(1, 5, 5, (2, 2, 2, 2))),
        "cook.toml": ATLAS + rule("a.png", borders=[1, 2, 3, 4]),
    }
    (place,) = cooked_atlas(tree.write(files))[0].sprites
    assert (place.borders, place.width, place.height) == ((1, 2, 3, 4), 9, 9)


def test_an_outline_holds_the_texels_over_its_alpha(tree):
    texels = np.full((2, 3, 4), 255, np.uint8)
    texels[..., 3] = [[0, 128, 127], [0, 255, 255]]
    files = as_files({"ui/a.png": texels, "ui/clear.png": 0 * texels})
    settings = ATLAS + rule("ui/*", outline_vertices=8, outline_alpha=0.5, pivot=["1px", "0px"])
    shape, clear = cooked_atlas(tree.write(files | {"cook.toml": settings}))[0].sprites
    hits = [
        [[place.contains(x, y) for x in (-0.5, 0.5, 1.5)] for y in (0.5, 1.5)] for place in (shape, clear)
    ]
    assert np.array_equal(hits, [texels[..., 3] > 127, np.zeros((2, 3))])


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (rule("a.png", grid={"columns": 3}), "a.png: its width of 8 does not divide into 3 columns; correct"),
        (rule("a.png", grid={"cell": 4, "spacing": 1}), "into cells of 4, with margin 0 and spacing 1"),
        (rule("a.png", grid={"cell": 4, "margin": 4}), "does not divide"),
        (rule("a.png", grid={"cell": 4, "frames": 5}), "its grid has 4 cells, and not 5 frames"),
        (rule("a.png", grid={"cell": 4, "rows": 2}), "grid must be a table such as"),
        (rule("a.png", grid={"cell": 4}, when={"bits": 8}), "grid decides how a file is read"),
        (rule("a.png", pivot="top", when={"usage": "color"}), "pivot is settled before"),
        (rule("a.png", pivot=[4, 8]), "pivot must be a place such as"),
        (rule("a.png", borders=5), "its borders of 5, 5, 5 and 5 overlap in 8x8 texels"),
        (rule("a.png", outline_vertices=3), "from 4 to 255"),
        (rule("a.png", frame_rate=0), "frames a second"),
        (rule("a.png", frame_rate=12), "a.png: its frame_rate does nothing"),
        (rule("a.png", outline_alpha=0.5), "a.png: its outline_alpha does nothing"),
        (rule("ui.atlas", pivot="top"), "pattern 'ui.atlas' matches no sprite, so its pivot does nothing"),
        (
            {"cook.toml": rule("ui/*", borders=2)},
            "pattern 'ui/*' matches no sprite, so its borders does nothing",
        ),
        ({"b.png": RED, "b.png.meta": sidecar(1, pivot="top")}, "b.png: its sidecar's pivot does nothing"),
        (atlas("b.atlas", "*", pivot="top"), "use it in a [[rule]] that matches its sprites"),
        ({"ui/b-1.png": RED, "ui/b_01.tga": RED}, "b_01.tga: it and ui/b-1.png are both frame 1 of ui/b"),
        ({"ui/a.png.meta": sidecar(1, pivot="{x: 3}")}, "passed over as an editor's own"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_cannot_take_effect_is_said_once(tree, more, said):
    files = more if isinstance(more, dict) else {"cook.toml": ATLAS + more}
    tree.write({"ui/a.png": RED, "cook.toml": ATLAS} | files).update()
    (problem,) = set(tree.problems)
    assert said in problem


def test_a_rule_for_sprites_may_cover_other_pictures_and_is_not_in_their_keys(tree):
    tree.write({"ui/a.png": RED, "b.png": RED, "cook.toml": ATLAS}).update()
    assert tree.write({"cook.toml": ATLAS + rule("*.png", pivot="top", outline_vertices=4)}).update() == [
        "ui.atlas"
    ]
    assert tree.problems == []
