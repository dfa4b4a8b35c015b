"""FBX lights. Their intensity has no unit, so it is not converted."""

import math
from typing import Any

import numpy as np

from cook_rules.drafts.source import Source
from cook_rules.importers.polygons import require_finite
from cook_rules.parsing.text import encode_json
from pakformat.schema.scene import LIGHT_TYPES, Light

# FBX's lights shine along -Y, and a scene's along -Z.
LIGHT_TURN = (-math.sqrt(0.5), 0, 0, math.sqrt(0.5))
_WIDEST = 1.570796  # just under a right angle, as a 32-bit float too
_NARROWEST = 1e-3
_SHARPEST = 0.999  # glTF's inner cone must be inside its outer one


def read_light(source: Source, scene: Any, given: Any, name: str) -> Light:
    kind, reach = given.type.lower(), 0.0
    if kind not in LIGHT_TYPES:
        source.warn(f"the {kind} light {name!r} is cooked as a point light; make it a point or a spot")
        kind = "point"
    if kind != "directional" and given.props.get("EnableFarAttenuation", [0])[0]:
        reach = max(given.props.get("FarAttenuationEnd", [0])[0], 0) * abs(scene.metadata.root_scale)
    numbers = (*given.color, given.intensity, reach, given.inner_angle, given.outer_angle)
    require_finite(np.array(numbers), "a light")
    if min(*given.color, given.intensity) < 0:
        source.warn(f"the light {name!r} darkens, which is lost; give it no negative colour or intensity")
    peak = max(*given.color, 1)
    color = tuple(max(value, 0) / peak for value in given.color)
    inner, outer = 0.0, math.pi / 4
    if kind == "spot":  # FBX's angles span the whole cone
        outer = min(max(math.radians(given.outer_angle) / 2, _NARROWEST), _WIDEST)
        inner = min(max(math.radians(given.inner_angle) / 2, 0), outer * _SHARPEST)
    kept = {"decay": given.decay.lower()} if kind != "directional" and given.decay != "QUADRATIC" else {}
    kept |= {"cast_shadows": True} if given.cast_shadows else {}
    extras = encode_json(given.user | ({"fbx": kept} if kept else {}))
    return Light(name, extras, kind, color, max(given.intensity, 0) * peak, reach, inner, outer)
