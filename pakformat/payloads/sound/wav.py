"""WAV, with its big-endian and 64-bit forms, and the loop in its `smpl` chunk."""

from typing import BinaryIO

from pakformat.payloads.sound.chunks import Chunk, read_chunks
from pakformat.payloads.sound.header import ONE_LOOP, ForeignSound, Header, expect, take, unpack

MAGICS = (b"RIFF", b"RIFX", b"RF64")
PCM, EXTENSIBLE = 1, 0xFFFE
# Follows the real format's number in an extensible header.
SUBFORMAT_END = bytes.fromhex("00001000800000aa00389b71")
_RAW = (PCM, 3, 6, 7)  # and floats, A-law and µ-law
_ADPCM = (2, 0x11)  # Microsoft's and IMA's
_FIRST_LOOP = 36


def read_wav(file: BinaryIO) -> Header:
    magic, form = unpack("4s4x4s", take(file, 12))
    expect(magic in MAGICS and form == b"WAVE", "it is no WAV file")
    order = ">" if magic == b"RIFX" else "<"
    file.seek(0)
    chunks = read_chunks(file, order, b"data", (b"fmt ", b"fact", b"smpl"))
    expect(b"fmt " in chunks and b"data" in chunks, "it lacks its format or its samples")
    header = _read_format(chunks, order)
    header.is_standard &= magic == b"RIFF" and not chunks[b"data"].is_open_ended
    if b"smpl" in chunks:
        _read_loop(header, chunks[b"smpl"].start, order)
    return header


def _read_format(chunks: dict[bytes, Chunk], order: str) -> Header:
    described, size, speakers = chunks[b"fmt "].start, chunks[b"data"].size, 0
    tag, channels, rate, bytes_a_second, block_size, bits = unpack(f"{order}2H2I2H", described)
    if tag == EXTENSIBLE:
        speakers, tag, ending = unpack(f"{order}2I12s", described, 20)
        if ending[4:] != SUBFORMAT_END[4:]:
            raise ForeignSound("its channels are not speakers, or its codec is a private one")
    (stated,) = unpack(f"{order}I", chunks[b"fact"].start) if b"fact" in chunks else (0,)
    if tag not in (*_RAW, *_ADPCM):
        return Header("", channels, rate, stated or size, container="wav", is_exact=False)
    expect(channels and bits and (block_size or tag in _RAW), "its header gives no size for a sample")
    if tag in _ADPCM:
        (per_block,) = unpack(f"{order}H", described, 18)
        codec, frames, is_standard = "adpcm", _adpcm_frames(size, block_size, per_block, stated), True
    else:
        frame_size = _frame_size(channels, bits, block_size)
        codec, frames = "pcm" if tag == PCM and bits <= 16 else "raw", size // frame_size
        is_standard = (block_size, bytes_a_second) == (frame_size, frame_size * rate)
    return Header(codec, channels, rate, frames, container="wav", is_standard=is_standard, speakers=speakers)


def _frame_size(channels: int, bits: int, block_size: int) -> int:
    """Writers get the block size wrong, so decoders believe it only where 24 bits are padded to 32."""
    return block_size if (bits, block_size) == (24, 4 * channels) else channels * -(-bits // 8)


def _adpcm_frames(size: int, block_size: int, per_block: int, stated: int) -> int:
    """`fact` says how much of the last block counts. It is often wrong, so it is believed only that far."""
    most = -(-size // block_size) * per_block
    return stated if most - per_block < stated <= most else size // block_size * per_block


def _read_loop(header: Header, sampler: bytes, order: str) -> None:
    if len(sampler) < _FIRST_LOOP + 16 or not (count := unpack(f"{order}28xI", sampler)[0]):
        return
    direction, start, last = unpack(f"{order}4x3I", sampler, _FIRST_LOOP)
    if start == last == 0:  # how samplers write that there is no loop
        return
    header.set_loop(start, last + 1)
    if count > 1 or direction:
        header.losses.append(ONE_LOOP)
