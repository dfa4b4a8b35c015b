"""Samples each take. ufbx's bake chooses the times, and its evaluation gives the values.

The bake's own values would not do: it ignores the take's range, and curves that repeat beyond their keys.
"""

import math
from array import array
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from cook_rules.importers.fbx.inside.copying import copy, keep, typed_id

# Curves between sparse keys are sampled at a multiple of the frame rate, no slower than this.
_LEAST_RATE = 48
_MOST_SAMPLES_A_KEY = 4096
_PATHS = ("translation", "rotation", "scale")
_TURNS = ("Lcl Rotation", "PreRotation", "PostRotation", "RotationOrder")
_SHIFTS = ("Lcl Translation", "RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot")
_TRANSFORM = (*_TURNS, *_SHIFTS, "Lcl Scaling")


def sample_takes(loaded: Any, with_angles: bool) -> list[SimpleNamespace]:
    """Those that have keys. `with_angles` adds the nodes' angles and scaling as the file has them."""
    frame_rate = keep(loaded.settings).frames_per_second
    rate = frame_rate * math.ceil(_LEAST_RATE / frame_rate) if 1 <= frame_rate <= 1000 else _LEAST_RATE
    stacks = [(stack, _curves(stack)) for stack in copy(loaded.anim_stacks, [keep])]
    return [_Sampler(loaded, stack, curves, rate, with_angles).take() for stack, curves in stacks if curves]


def _curves(stack: Any) -> list[SimpleNamespace]:
    return [
        SimpleNamespace(
            element=keep(prop.element),
            property=prop.prop_name,
            first=curve.min_time,
            last=curve.max_time,
            cycles=_cycles(curve),
        )
        for layer in copy(stack.layers, [keep])
        for prop in copy(layer.anim_props, [keep])
        for curve in keep(keep(prop.anim_value).curves)
        if curve is not None and len(keep(curve.keyframes))
    ]


def _cycles(curve: Any) -> bool:
    return any(copy(end, {"mode": None}).mode for end in (curve.pre_extrapolation, curve.post_extrapolation))


class _Sampler:
    def __init__(self, loaded: Any, stack: Any, curves: list[Any], rate: float, with_angles: bool) -> None:
        import ufbx

        self._loaded, self._name, self._curves, self._anim = loaded, stack.name, curves, keep(stack.anim)
        options = {"max_keyframe_segments": _MOST_SAMPLES_A_KEY, "bake_transform_props": with_angles}
        self._baked = keep(ufbx.bake_anim(loaded, self._anim, resample_rate=float(rate), **options))
        self._start, self._end = stack.time_begin, stack.time_end
        if self._end <= self._start:  # some writers give no range
            self._start, self._end = min(c.first for c in curves), max(c.last for c in curves)
        self._cycles = any(curve.cycles for curve in curves)
        frames = range(math.ceil(self._start * rate), math.ceil(self._end * rate)) if self._cycles else ()
        self._always = {self._start, self._end, *(frame / rate for frame in frames)}

    def take(self) -> SimpleNamespace:
        """Its times are the file's own."""
        import ufbx

        nodes, elements = keep(self._loaded.nodes), keep(self._loaded.elements)
        take = SimpleNamespace(name=self._name, start=self._start, end=self._end, cycles=self._cycles)
        take.weights, take.lost = {}, []
        take.keyed = {typed_id(curve.element) for curve in self._curves if curve.property in _TRANSFORM}
        take.nodes = {
            baked.typed_id: self._node(keep(nodes[baked.typed_id]), baked)
            for baked in copy(self._baked.nodes, [keep])
        }
        keyed = {(curve.element.element_id, curve.property) for curve in self._curves}
        for baked in copy(self._baked.elements, [keep]):
            element = keep(elements[baked.element_id])
            for prop in copy(baked.props, [keep]):
                if isinstance(element, ufbx.BlendChannel) and prop.name == "DeformPercent":
                    take.weights[typed_id(element)] = self._weight(element, prop)
                elif isinstance(element, ufbx.Node) and prop.name in _TRANSFORM:
                    keys = copy(prop.keys, [{"time": None, "value": None}])
                    take.nodes[typed_id(element)].props[prop.name] = [(key.time, *key.value) for key in keys]
                elif (baked.element_id, prop.name) in keyed and not isinstance(element, ufbx.AnimLayer):
                    take.lost += [prop.name] if _departs(element, prop) else []
        return take

    def _node(self, node: Any, baked: Any) -> SimpleNamespace:
        """A row of translation, rotation and scale for each of `times`, of which each path needs `own` only."""
        own = {
            path: self._times(getattr(baked, f"{path}_keys"), getattr(baked, f"constant_{path}"))
            for path in _PATHS
        }
        times, rows = _sorted(set().union(*own.values())), array("d")
        for time in times:
            for part in node.evaluate_transform(self._anim, time):
                rows.extend(part)
        return SimpleNamespace(times=times, rows=rows, own=own, props={})

    def _weight(self, channel: Any, baked: Any) -> SimpleNamespace:
        times = self._times(baked.keys, baked.constant_value)
        values = array("d", (channel.evaluate_blend_weight(self._anim, time) for time in times))
        return SimpleNamespace(times=times, values=values)

    def _times(self, keys: Any, is_constant: bool) -> "array[float]":
        keep(keys)
        if is_constant and not self._cycles:
            return _sorted(self._always)
        times = (key.time for key in keep(list(keys)))
        return _sorted(self._always.union(time for time in times if self._start < time < self._end))


def _sorted(times: Iterable[float]) -> "array[float]":
    return array("d", sorted(times))


def _departs(element: Any, baked: Any) -> bool:
    """Exporters key many properties that never leave their own value."""
    own = keep(keep(element.props).find_prop(baked.name))
    if baked.name == "Visibility":  # a switch, though layers add up its values
        is_on = own is None or bool(own.value_vec4[0])
        return any(bool(value[0]) != is_on for value in copy(baked.keys, [lambda key: key.value]))
    if not baked.constant_value or own is None:
        return not baked.constant_value
    held = copy(keep(keep(baked.keys)[0]).value, None)
    pairs = zip(held, copy(own.value_vec4, None), strict=False)
    return not all(math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-6) for a, b in pairs)
