"""A shader with all that it includes or imports. Those are found here, so the compiler needs no search path."""

import posixpath
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from zlib import crc32

from cook_rules.drafts.shader import Paths
from cook_rules.drafts.source import Source
from cook_rules.errors import CookError, Misconfigured
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.paths import locate
from cook_rules.parsing.text import plain_bytes

SHADER_ATTRIBUTE = re.compile(rb'[\[,]\s*shader\s*\(\s*"(\w+)"\s*\)')

_COMMENT = re.compile(rb"//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_COMMENT_OR_DIRECTIVE = re.compile(
    _COMMENT.pattern + rb'|#[ \t]*include[ \t]*(?P<included>"[^"\n]*"|<[^>\n]*>|\b[A-Za-z_]\w*)', re.S
)
_COMMENT_OR_DIRECTIVE_OR_IMPORT = re.compile(
    _COMMENT_OR_DIRECTIVE.pattern
    + rb'|(?P<keyword>\b(?:import|__import|__include)\b\s*)(?P<module>"[^"\n]*"|\w[\w.]*)(?=\s*;)',
    re.S,
)
_INCLUDE = re.compile(rb"#\s*include")
_CONDITION = re.compile(rb"#\s*if")
_NO_FILE = 'an #include is split or names no file; write it on one line, as #include "file"'


class Includes:
    """Gives each file a flat name, and rewrites the directives to match.

    An include may be in a branch that is never compiled, such as a header's half for C++. So one that cannot
    be read gets a name with no file behind it, and is an error only if the compiler asks for it.
    """

    def __init__(self, main: Source, settings: ImportSettings, stage: str) -> None:
        self._main, self._language, self._debug = main, settings.language, settings.config == "debug"
        is_glsl = self._language == "glsl"
        folders = [*([] if is_glsl else [posixpath.dirname(main.path)]), *settings.include_dirs]
        self._folders = [posixpath.join("/", folder.strip("/"), "") for folder in folders]
        self._pending: list[Source] = []
        self._names: dict[str, str] = {}
        self._refusals: dict[str, CookError] = {}
        self._included: dict[str, list[str]] = {}  # by name, and not through an import
        self.fault: CookError | None = None  # the first that is sure to stop the main file from compiling
        self.texts: dict[str, bytes] = {}
        self.absorbed: list[tuple[Source, str]] = []  # who names each file that is part of it, and how
        self._name(main, stage if is_glsl else "")  # GLSL's compilers take the stage from the name
        for file in self._pending:
            self.texts[self._names[file.path]] = self._rewrite(file)
        self.paths = Paths({name: path for path, name in self._names.items()}, self._refusals)

    def own_code(self) -> bytes:
        """The text of the main file's own module, without comments."""
        names = [self._names[self._main.path]]
        for name in names:
            names += [other for other in dict.fromkeys(self._included.get(name, ())) if other not in names]
        return b"".join(_COMMENT.sub(b" ", self.texts.get(name, b"")) for name in names)

    def _name(self, file: Source, extension: str = "") -> str:
        """Only debug information holds real names, so a renamed shader is not compiled again for release."""
        if file.path not in self._names:
            stem = re.sub(r"[^A-Za-z0-9]", "_", posixpath.basename(file.path).partition(".")[0])[:60]
            stem = f"{stem if self._debug else 'file'}_{len(self._names)}"
            self._names[file.path] = f"{stem}.{extension or self._language}"
            self._pending.append(file)
        return self._names[file.path]

    def _rewrite(self, file: Source) -> bytes:
        is_main, included = file is self._main, self._included.setdefault(self._names[file.path], [])

        def replace(match: re.Match[bytes]) -> bytes:
            if match["included"]:
                keyword, name = b"#include ", self._include(file, match["included"])
            elif keyword := match.groupdict().get("keyword", b""):
                name = self._import(file, match["module"], b"import" in keyword)
            if not (keyword and name):
                return match[0]
            if name in self._refusals and is_main and match.start() < first_condition:
                self.fault = self.fault or self._refusals[name]
            included.extend([name] if b"include" in keyword else [])
            return b'%b"%b"' % (keyword, name.encode())

        try:
            text = self._checked_text(file.data)
        except CookError as error:
            if is_main:
                self.fault = error
            return f'#include "{self._refuse(error)}"\n'.encode()
        first_condition = condition.start() if (condition := _CONDITION.search(text)) else len(text)
        pattern = _COMMENT_OR_DIRECTIVE_OR_IMPORT if self._language == "slang" else _COMMENT_OR_DIRECTIVE
        return pattern.sub(replace, text)

    def _include(self, file: Source, argument: bytes) -> str:
        """The name that the compiler is to ask for."""
        if not argument.startswith((b'"', b"<")):
            return self._refuse(CookError(_NO_FILE))
        written = argument[1:-1].decode(errors="replace")
        for place in self._places(file, written):
            if found := file.find(place, consume=False):
                self.absorbed.append((file, place))
                return self._name(found)
        return self._lacking(file, written, argument)

    def _import(self, file: Source, argument: bytes, is_module: bool) -> str:
        """Likewise. A bare name that is not found gives nothing, as it may be one of the compiler's own modules."""
        text, is_path = argument.decode(errors="replace"), argument.startswith(b'"')
        written = text[1:-1] if is_path else text.replace(".", "/")
        name = written if written.lower().endswith(".slang") else f"{written}.slang"
        for place in self._places(file, name, name.replace("_", "-")):
            if found := file.find(place, consume=False):
                # A module with entry points of its own is still an asset.
                if not (is_module and SHADER_ATTRIBUTE.search(without_comments(found.data))):
                    self.absorbed.append((file, place))
                return self._name(found)
        return self._lacking(file, written, argument) if is_path else ""

    def _places(self, file: Source, *spellings: str) -> list[str]:
        places = (folder + name for name in dict.fromkeys(spellings) for folder in ("", *self._folders))
        return [place for place in places if locate(file.path, place) is not None]

    def _lacking(self, file: Source, written: str, argument: bytes) -> str:
        if written.encode() not in argument:
            return self._refuse(CookError(f"the name {written} is not UTF-8 text; save this file as UTF-8"))
        if locate(file.path, written) is None:
            cause = "which is outside the asset folder; move that file in and refer to it by a relative path"
            return self._refuse(Misconfigured(f"it refers to {written}, {cause}"))
        if written.startswith(("/", "\\")):
            cause = "which does not exist, as such a path starts at the asset folder; correct the reference"
            return self._refuse(Misconfigured(f"it refers to {written}, {cause}"))
        return "missing " + re.sub(r"[/\\:<>\"]", " ", written)

    def _refuse(self, error: CookError) -> str:
        name = f"refused {crc32(str(error).encode()):08x}"  # shaders with unlike faults must not share a key
        self._refusals[name] = error
        return name

    def _checked_text(self, data: bytes) -> bytes:
        """Every #include in it is one that can be rewritten, so the compiler reads nothing that is not tracked."""
        text = plain_bytes(data if self._language == "glsl" else _as_utf8(data))
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        plain = sum(bool(match["included"]) for match in _COMMENT_OR_DIRECTIVE.finditer(text))
        if len(_INCLUDE.findall(_COMMENT.sub(b" ", text.replace(b"\\\n", b"")))) > plain:
            raise CookError(_NO_FILE)
        return text if text.endswith(b"\n") else text + b"\n"


def without_comments(data: bytes) -> bytes:
    return _COMMENT.sub(b" ", _as_utf8(data).replace(b"\r", b"\n"))


def _as_utf8(data: bytes) -> bytes:
    """Visual Studio may save a file as UTF-16, which dxc and slangc read."""
    return data.decode("utf-16", "replace").encode() if data[:2] in (BOM_UTF16_LE, BOM_UTF16_BE) else data
