"""A release's list of languages. Its importer makes the payload."""

from cook_rules.kinds.kind import Kind

KIND = Kind(name="languages", plural="files", goes_with="file", is_gathered=True)
