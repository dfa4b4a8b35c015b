"""Materials."""

from cook_rules.kinds.kind import Kind

KIND = Kind(name="material", plural="materials", builder_target="{stem}.mat")
