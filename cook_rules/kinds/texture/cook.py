"""A texture from pictures to KTX2."""

from functools import cache

from cook_rules.drafts.texture import TextureDraft
from cook_rules.errors import Misconfigured
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.texture.content import find_content
from cook_rules.kinds.texture.devices import seldom_held
from cook_rules.kinds.texture.flat import cook_flat
from cook_rules.kinds.texture.frames import cook_frames, kept_frames
from cook_rules.kinds.texture.settings import TextureSettings
from cook_rules.kinds.texture.sky import cook_sky
from cook_rules.kinds.texture.volume import cook_volume
from pakformat.payloads.texture import encode_texture


def cook_texture(draft: TextureDraft, settings: TextureSettings, bench: Workbench) -> bytes:
    is_sky = settings.projection != "none" or settings.prefilter != "none"
    is_volume = draft.is_volume or settings.volume or settings.lut
    if is_sky and is_volume:
        raise Misconfigured("it cannot be both a sky and a volume; leave out the settings of one")
    if draft.cells and (is_sky or is_volume):
        raise Misconfigured(
            "its settings make an atlas's page a sky or a volume; keep that rule off the atlas"
        )
    if settings.format == "keep" and not draft.is_container:
        raise Misconfigured(
            'format = "keep" keeps the format of a DDS or KTX2 file, and this is neither; '
            'to pack the file as it is, give it importer = "FileImporter", or else narrow the rule'
        )
    # Each is said once, however many layers and levels there are.
    bench = bench._replace(warn=cache(bench.warn), note=cache(bench.note))
    content = find_content(draft, settings, bench)
    settings = settings._replace(flip_green=any(content.flips_green))
    cook = cook_volume if is_volume else cook_sky if is_sky else cook_flat
    if frames := kept_frames(draft, settings, cook is cook_flat, bench):
        texture = cook_frames(draft, frames, settings, content, bench)
    else:
        texture = cook(draft, settings, content, bench)
    for warning in seldom_held(texture, settings):
        bench.warn(warning)
    return encode_texture(texture)
