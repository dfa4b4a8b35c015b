"""A texture from pictures to KTX2."""

from cook_rules.drafts.texture import TextureDraft
from cook_rules.errors import Misconfigured
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.texture.flat import cook_flat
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
    cook = cook_volume if is_volume else cook_sky if is_sky else cook_flat
    return encode_texture(cook(draft, settings, bench))
