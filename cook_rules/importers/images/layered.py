"""`*.cube.json` and `*.array.json`: one texture from a list of images."""

from typing import Annotated

import msgspec

from cook_rules.drafts.picture_names import role_of
from cook_rules.drafts.source import Part, Source
from cook_rules.drafts.texture import MAX_LAYERS, TextureDraft
from cook_rules.errors import CookError
from cook_rules.importers.images.opening import named_picture
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.schema import convert
from cook_rules.parsing.text import decode_json


class _Cube(msgspec.Struct, forbid_unknown_fields=True):
    faces: Annotated[list[str], msgspec.Meta(min_length=6, max_length=6)]


class _Array(msgspec.Struct, forbid_unknown_fields=True):
    layers: Annotated[list[str], msgspec.Meta(min_length=1, max_length=MAX_LAYERS)]


def read(source: Source, settings: ImportSettings) -> list[Part]:
    document = decode_json(source.data)
    if source.name.lower().endswith(".cube.json"):
        names = convert(document, _Cube, 'list six images as "faces": +X, -X, +Y, -Y, +Z, -Z').faces
        draft = TextureDraft([named_picture(source, name)[1] for name in names], faces=6)
        for name, face in zip(names, draft.pictures, strict=True):
            if face.width != face.height:
                raise CookError(f"{name} is {face.width}x{face.height}; make a cube map's faces square")
    else:
        names = convert(document, _Array, 'list the images as "layers"').layers
        draft = TextureDraft([named_picture(source, name)[1] for name in names], layers=len(names))
    if len({picture.is_hdr for picture in draft.pictures}) > 1:
        raise CookError("it mixes HDR and ordinary images; use one sort")
    draft.roles = [role_of(name.replace("\\", "/")) for name in names]
    return [Part("texture", "", lambda _: draft)]
