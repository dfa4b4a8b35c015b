"""FBX cameras."""

import math
from typing import Any

from cook_rules.drafts.source import Source
from cook_rules.parsing.text import encode_json
from pakformat.schema.scene import Camera

# FBX's cameras look along +X, and a scene's along -Z.
CAMERA_TURN = (0, -math.sqrt(0.5), 0, math.sqrt(0.5))
# Old files list the editor's own viewports as cameras.
_VIEWS = ("Perspective", "Top", "Bottom", "Front", "Back", "Right", "Left")
_VIEWPORTS = {f"Producer {view}" for view in _VIEWS}
_LARGEST = 1e30
_DEFAULT_PLANES = (10, 4000)  # FBX's own, in the file's units
_NEAR = 0.1  # metres


def read_camera(source: Source, scene: Any, given: Any, name: str) -> Camera | None:
    if name in _VIEWPORTS:
        return None
    metres = abs(scene.metadata.root_scale)
    planes = (given.near_plane, given.far_plane)
    near, far = (plane * metres for plane in (planes if any(planes) else _DEFAULT_PLANES))
    if is_perspective := given.projection_mode == "PERSPECTIVE":
        x, y = given.aspect_ratio, math.radians(given.field_of_view_deg[1])
    else:
        # Blender writes this one length in its own units, whatever the file's are.
        unit = 1 if scene.metadata.creator.startswith("Blender") else metres
        x, y = (size * unit / 2 for size in given.orthographic_size)
    has_view = 0 < x < _LARGEST and 0 < y < (math.pi if is_perspective else _LARGEST)
    if not has_view or not max(near, 0) < far < _LARGEST:
        source.warn(
            f"the camera {name!r} sees nothing, and is left out; set its lens and its clipping planes"
        )
        return None
    if near < 0 or (near == 0 and is_perspective):
        near = min(_NEAR, far / 2) if is_perspective else 0
        source.warn(
            f"the near plane of the camera {name!r} is moved to {near:g} m; put it in front of the camera"
        )
    return Camera(name, encode_json(given.user), given.projection_mode.lower(), x, y, near, far)
