"""`.opus`, `.ogg` and `.wav`: standard files for any audio library. This reads only what they say of themselves."""

from io import BytesIO

from pakformat.errors import damaged, require_kind
from pakformat.payloads.sound.header import Sound, UnreadSound
from pakformat.payloads.sound.ogg import read_ogg
from pakformat.payloads.sound.wav import read_wav


def load_sound(payload: bytes) -> Sound:
    is_ogg = payload.startswith(b"OggS")
    require_kind(payload, b"OggS" if is_ogg else b"RIFF", "sound")
    try:
        header = (read_ogg if is_ogg else read_wav)(BytesIO(payload))
    except UnreadSound as error:
        raise damaged(str(error)) from None
    return Sound(header.codec, header.channels, header.sample_rate, header.frames, header.loop)
