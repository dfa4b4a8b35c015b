"""A script: an FBX on standard input, and the parts of ufbx's scene that are cooked on standard output.

ufbx's binding miscounts references and corrupts the heap once its objects are released. So it runs in a
process of its own, which releases nothing and never shuts down. That also lets its memory be capped.
"""

import gc
import os
import pickle
import sys
from types import SimpleNamespace
from typing import Any

_STREAM = {"exists": None, "values": [None], "indices": [None]}
_ID = {"typed_id": None}
_LENGTH_ONLY: list[dict[str, Any]] = [{}]
_TEXTURE = dict.fromkeys(
    ("relative_filename", "absolute_filename", "filename", "wrap_u", "wrap_v", "uv_transform")
)
_MAP = {"has_value": None, "value_vec4": None, "texture": _TEXTURE}
_MAPS = "base_color normal_map emission_color emission_factor ambient_occlusion roughness metalness"
_MAPS += " specular_color opacity displacement_map"
_COUNTED = "skin_deformers blend_deformers anim_curves cameras lights nurbs_surfaces"
# What to copy: None for a plain value, a list for a list, and a dict for an object's attributes.
_SCENE: dict[str, Any] = {
    **dict.fromkeys(_COUNTED.split(), _LENGTH_ONLY),
    "root_node": _ID,
    "textures": [_TEXTURE | {"content": None}],
    "nodes": [{"name": None, "local_transform": None, "mesh": _ID, "children": [_ID], "materials": [_ID]}],
    "materials": [
        {
            "name": None,
            "pbr": dict.fromkeys(_MAPS.split(), _MAP),
            "textures": [{"material_prop": None, "texture": _TEXTURE}],
        }
    ],
    "meshes": [
        {
            **dict.fromkeys(("name", "num_triangles")),
            **dict.fromkeys(("vertex_position", "vertex_normal", "vertex_color"), _STREAM),
            "instances": [{"name": None}],
            "materials": [_ID],
            "uv_sets": [{"vertex_uv": _STREAM}],
            "faces": [None],
            "face_material": [None],
        }
    ],
}

_kept: list[object] = []


def _copy(value: Any, shape: Any) -> Any:
    _kept.append(value)
    if isinstance(value, tuple):
        return tuple(_copy(item, None) for item in value) if isinstance(value[0], tuple) else tuple(value)
    if shape is None or value is None:
        return int(value) if isinstance(value, int) else value
    if isinstance(shape, list):
        return [_copy(value[index], shape[0]) for index in range(len(value))]
    return SimpleNamespace(**{name: _copy(getattr(value, name), inner) for name, inner in shape.items()})


def _extract(data: bytes) -> SimpleNamespace | str:
    import ufbx

    try:
        scene = ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            target_axes=ufbx.axes_right_handed_y_up,
            target_unit_meters=1.0,
            space_conversion=ufbx.SpaceConversion.ADJUST_TRANSFORMS,
            geometry_transform_handling=ufbx.GeometryTransformHandling.MODIFY_GEOMETRY,
            inherit_mode_handling=ufbx.InheritModeHandling.HELPER_NODES,
            index_error_handling=ufbx.IndexErrorHandling.ABORT_LOADING,
            generate_missing_normals=True,
            use_blender_pbr_material=True,
        )
        return _copy(scene, _SCENE)
    except (ufbx.UfbxError, MemoryError, ValueError) as error:
        return str(error) or type(error).__name__


if __name__ == "__main__":
    gc.disable()
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        limit = int(sys.argv[1]) if ceiling < 0 else min(int(sys.argv[1]), ceiling)
        resource.setrlimit(resource.RLIMIT_AS, (limit, ceiling))
    pickle.dump(_extract(sys.stdin.buffer.read()), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)
