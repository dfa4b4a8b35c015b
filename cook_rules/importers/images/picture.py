"""Opens an image by its content. Only the header is read until the pixels are asked for."""

import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from cook_rules.core.drafts import Picture, TextureDraft
from cook_rules.core.errors import CookError
from cook_rules.core.settings import MAX_TEXTURE_SIDE
from cook_rules.core.source import Source

if TYPE_CHECKING:
    from pakformat.payloads.sections import Array


class LazyPicture:
    def __init__(
        self,
        sha256: str,
        size: tuple[int, int],
        decode: "Callable[[], Array]",
        is_hdr: bool,
        may_have_alpha: bool,
    ) -> None:
        check_size(*size)
        self.sha256, self.is_hdr, self.may_have_alpha = sha256, is_hdr, may_have_alpha
        self.width, self.height = size
        self._decode = decode

    def pixels(self) -> "Array":
        import numpy as np

        try:
            texels = np.require(self._decode(), requirements=["C", "W"])
        except (CookError, MemoryError):
            raise
        except Exception as error:  # each decoder has errors of its own
            raise damaged(error) from None
        if texels.shape != (self.height, self.width, 4):
            raise damaged("its pixels do not match its header")
        if self.is_hdr:  # the encoders turn a negative or NaN texel into the brightest there is
            np.clip(np.nan_to_num(texels, copy=False), 0, 65504, out=texels)
        return texels


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_TEXTURE_SIDE:
        raise CookError(
            f"it is {width}x{height}, and the limit is {MAX_TEXTURE_SIDE} a side; make it smaller"
        )
    if min(width, height) < 1:
        raise damaged("it has no pixels")


def damaged(cause: object) -> CookError:
    return CookError(f"the image is damaged ({cause}); save it again")


def open_image(data: bytes, warn: Callable[[str], None], sha256: str = "") -> TextureDraft:
    sha256 = sha256 or hashlib.sha256(data).hexdigest()
    if data.startswith((b"DDS ", b"\xabKTX 20")):
        from cook_rules.importers.images.containers import open_container

        return open_container(data, sha256)
    if data.startswith((b"#?", b"\x76\x2f\x31\x01")):
        from cook_rules.importers.images.hdr import open_exr, open_radiance

        return TextureDraft(
            [open_radiance(data, sha256) if data[0] == ord("#") else open_exr(data, sha256, warn)]
        )
    from cook_rules.importers.images.raster import open_raster

    return TextureDraft([open_raster(data, sha256, warn)])


def picture_beside(source: Source, reference: str) -> Picture | None:
    """None if it is missing or damaged, which the texture's own asset reports."""
    try:
        file = source.find(reference, exported=True, consume=False)
        return open_image(file.data, lambda _: None, file.sha256).pictures[0] if file else None
    except CookError:
        return None
