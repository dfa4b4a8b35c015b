"""Measures the scene's bounds and its joints', and writes the payload."""

from dataclasses import replace

import numpy as np

from cook_rules.kinds.bounds.cages import box, corners_of
from cook_rules.kinds.bounds.scenes import stages_of
from cook_rules.kinds.kind import Workbench
from pakformat.payloads.scene import encode_scene
from pakformat.schema.scene import Scene


@np.errstate(all="ignore")  # what overflows gives no box
def cook_scene(scene: Scene, settings: tuple[()], bench: Workbench) -> bytes:
    (stage,) = stages_of(bench.envelopes)
    if (cage := stage.cage_at_rest(list(stage.loads({})))) is not None:
        boxes = zip(scene.skins, stage.joint_boxes(), strict=True)
        skins = [replace(skin, joint_bounds=own) for skin, own in boxes]
        scene = replace(scene, skins=skins, bounds=box(*corners_of(cage)))
    return encode_scene(scene)
