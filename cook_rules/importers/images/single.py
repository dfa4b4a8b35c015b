"""An image file."""

from cook_rules.core.settings import Settings
from cook_rules.core.source import Part, Source
from cook_rules.importers.images.picture import open_image


def read(source: Source, settings: Settings) -> list[Part]:
    return [Part("texture", "", lambda _: open_image(source.data, source.warn, source.sha256))]
