"""One exception for each way that using a pak can fail."""


class PakError(Exception):
    """The base of every error that this package raises."""


class DamagedPak(PakError):
    """The bytes of a pak, an entry or a payload are not what was written."""


class WrongPak(PakError):
    """A sound pak that was cooked for another version, platform, stamp or base."""


class AssetNotFound(PakError, LookupError):
    """No entry has that UUID or path."""
