"""WAV, with its big-endian and 64-bit forms, and the loop in its `smpl` chunk."""

from typing import BinaryIO

from pakformat.payloads.sound.chunks import Chunk, read_chunks
from pakformat.payloads.sound.header import ONE_LOOP, ForeignSound, Header, expect, size_of, take, unpack

MAGICS = (b"RIFF", b"RIFX", b"RF64")
PCM, EXTENSIBLE = 1, 0xFFFE
# Follows the real format's number in an extensible header.
SUBFORMAT_END = bytes.fromhex("00001000800000aa00389b71")
ADPCM_BLOCK_FRAMES = range(32, 513)  # what XAudio2 plays
_COMPANDED = (6, 7)  # A-law and µ-law
_RAW = (PCM, 3, *_COMPANDED)  # 3 is floats
_ADPCM = (2, 0x11)  # Microsoft's and IMA's
_FIRST_LOOP = 36


def read_wav(file: BinaryIO) -> Header:
    start = file.tell()
    magic, form = unpack("4s4x4s", take(file, 12))
    expect(magic in MAGICS and form == b"WAVE", "it is no WAV file")
    order = ">" if magic == b"RIFX" else "<"
    file.seek(start)
    chunks = read_chunks(file, order, b"data", (b"fmt ", b"fact", b"smpl"))
    expect(b"fmt " in chunks and b"data" in chunks, "it lacks its format or its samples")
    header = _read_format(chunks, order)
    header.is_standard &= magic == b"RIFF" and not start and not chunks[b"data"].is_open_ended
    if start or chunks[b"data"].is_open_ended:
        header.span = start, size_of(file)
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
    (stated,) = unpack(f"{order}I", (chunks[b"fact"].start if b"fact" in chunks else b"").ljust(4, b"\0"))
    if tag not in (*_RAW, *_ADPCM):
        return Header("", channels, rate, stated or size, container="wav", is_exact=False)
    bits = 8 if tag in _COMPANDED else bits
    expect(channels and bits and (block_size or tag in _RAW), "its header gives no size for a sample")
    if tag in _ADPCM:
        (per_block,) = unpack(f"{order}H", described, 18)
        codec, frames = "adpcm", _adpcm_frames(size, block_size, per_block, channels, stated)
        is_standard = per_block in ADPCM_BLOCK_FRAMES
    else:
        # Writers get the block size wrong, so decoders believe it only where 24 bits are padded to 32.
        is_padded = (bits, block_size, bytes_a_second) == (24, 4 * channels, 4 * channels * rate)
        frame_size = block_size if is_padded else channels * -(-bits // 8)
        codec, frames = "pcm" if tag == PCM and bits <= 16 else "raw", size // frame_size
        is_standard = (block_size, bytes_a_second) == (frame_size, frame_size * rate)
    return Header(codec, channels, rate, frames, container="wav", is_standard=is_standard, speakers=speakers)


def _adpcm_frames(size: int, block_size: int, per_block: int, channels: int, stated: int) -> int:
    """`fact` says how much of the last block counts. It is often wrong, so it is believed only that far."""
    blocks, rest = divmod(size, block_size)
    most = blocks * per_block + (max(per_block - 2 * (block_size - rest) // channels, 0) if rest else 0)
    return stated if most - per_block < stated <= most else most


def _read_loop(header: Header, sampler: bytes, order: str) -> None:
    if len(sampler) < _FIRST_LOOP + 16 or not (count := unpack(f"{order}28xI", sampler)[0]):
        return
    direction, start, last = unpack(f"{order}4x3I", sampler, _FIRST_LOOP)
    if start == last == 0:  # how samplers write that there is no loop
        return
    header.set_loop(start, last + 1)
    if count > 1 or direction:
        header.losses.append(ONE_LOOP)
