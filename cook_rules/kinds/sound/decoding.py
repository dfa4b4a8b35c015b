"""Decodes a source. FFmpeg gets the length of a short Vorbis file wrong, and libsndfile that of some MP3s."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import BinaryIO

import numpy as np

from cook_rules.drafts.sound import OGG_SERIAL, SoundDraft
from cook_rules.errors import CookError
from cook_rules.kinds.sound.paging import write_ogg
from cook_rules.kinds.sound.signal import BLOCK_FRAMES, Signal
from cook_rules.kinds.sound.speakers import ogg_order, speakers_of
from pakformat.arrays import Array
from pakformat.payloads.sound.header import Header

_LOUDEST = 1e6  # far past any recording, and far from overflowing


def decoded(draft: SoundDraft) -> Signal:
    header = draft.header
    is_plain = header.codec in ("pcm", "raw") and not header.span
    decode = _by_libsndfile if is_plain or header.codec == "vorbis" else _by_ffmpeg

    def blocks() -> Iterator[Array]:
        frames = 0
        with _opened(draft) as file:
            for block in decode(file, header):
                if block.shape[1] != header.channels or not np.abs(block).max() < _LOUDEST:
                    raise _damaged("some of its samples are no sound")
                if len(block := block[: header.frames - frames] if header.is_exact else block):
                    frames += len(block)
                    yield block
            if frames < (header.frames if header.is_exact else 1):
                raise _damaged(f"only {frames} of its {header.frames} samples can be decoded")

    return Signal(header.sample_rate, speakers_of(header.channels, header.speakers), header.loop, blocks)


@contextmanager
def _opened(draft: SoundDraft) -> Iterator[BinaryIO]:
    """Ogg is paged again, as each decoder trips over other flaws in its pages."""
    with draft.recording.stream() as file:
        if draft.header.container != "ogg":
            yield file
            return
        with tempfile.TemporaryFile() as tidy:
            file.seek(draft.header.start)
            write_ogg(tidy, file, draft.header.codec, None, OGG_SERIAL)
            tidy.seek(0)
            yield tidy


def _by_libsndfile(file: BinaryIO, header: Header) -> Iterator[Array]:
    import soundfile

    stored = ogg_order(header.channels) if header.codec == "vorbis" and header.channels > 2 else None
    try:
        with soundfile.SoundFile(file) as sound:
            while len(block := sound.read(BLOCK_FRAMES, "float32", always_2d=True)):
                yield block[:, [*map(stored.index, speakers_of(header.channels))]] if stored else block
    except soundfile.LibsndfileError as error:
        raise _damaged(error.error_string.rstrip(".")) from None


def _by_ffmpeg(file: BinaryIO, header: Header) -> Iterator[Array]:
    import av

    to_floats = av.AudioResampler("flt", frame_size=BLOCK_FRAMES)
    try:
        source = _Span(file, *header.span) if header.span and header.container != "ogg" else file
        with av.open(source, "r", header.container, metadata_errors="replace") as container:
            stream = container.streams.audio[0]
            if not stream.codec_context:
                raise CookError(
                    'its codec is not known; export it as PCM, or pack it as it is with audio = "copy"'
                )
            if header.codec == "flac":  # its frames have checksums
                stream.codec_context.options = {"err_detect": "crccheck+explode"}
            for frame in chain(container.decode(stream), [None]):
                for floats in to_floats.resample(frame):
                    yield floats.to_ndarray().reshape(floats.samples, -1)
    except av.FFmpegError as error:
        raise _damaged(str(error.strerror).lower()) from None


class _Span:
    """Some of a file's bytes, as a file."""

    def __init__(self, file: BinaryIO, start: int, end: int) -> None:
        self._file, self._start, self._end = file, file.seek(start), end

    def read(self, size: int) -> bytes:
        return self._file.read(max(min(size, self._end - self._file.tell()), 0))

    def seek(self, offset: int, whence: int) -> int:
        return self._file.seek((self._start, self._file.tell(), self._end)[whence] + offset) - self._start

    def tell(self) -> int:
        return self._file.tell() - self._start


def _damaged(cause: str) -> CookError:
    return CookError(f"the sound is damaged: {cause}; export it again")
