"""Digests of our own source, which comments, docstrings, formatting and the version of Python do not change.

Parsing takes longer than a small cook, so the digests are kept in `digests/`. A wheel has them ready.
"""

import ast
import contextlib
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

ALWAYS = ""  # the name of each statement that may matter though nothing refers to it
# Any other decorator may list its function somewhere, to be called from there.
_PLAIN_DECORATORS = {"cache", "lru_cache", "dataclass", "contextmanager"}
_C_COMMENT_OR_TEXT = r"""//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
# The bracket of a macro with parameters belongs to its name: a space between them would change its meaning.
_C_TOKEN = r"""(?x) "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | (?<=define\s)\s*\w+\( | \.?\d(?:[eEpP][+-]|[\w.])* | \w+
    | <<=? | >>=? | -> | \+\+ | -- | && | \|\| | \#\# | [-+*/%&|^<>=!]= | \S"""


class Statement(NamedTuple):
    """One at the top level of a module."""

    names: list[str]  # that it defines
    digest: str
    uses: list[str]  # dotted names, such as `numpy.zeros`


def short_hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def statements_of(root: Path, file: Path) -> list[Statement]:
    """`root` is the folder that holds our packages."""
    module = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    text = file.read_text("utf-8")
    return [Statement(*row) for row in _kept(root, module, text, lambda: list(_parse(module, text)))]


def c_digest(root: Path, folder: Path) -> str:
    """Of one folder of the kernel, and the headers that all share."""
    files = [*sorted(folder.parent.glob("*.h"), key=str), *sorted(folder.rglob("*.[ch]"), key=str)]
    texts = [file.read_text("utf-8") for file in files]
    named = "\0".join([*(file.name for file in files), *texts])
    return _kept(root, f"{folder.name}.c", named, lambda: short_hash([list(_c_tokens(t)) for t in texts]))


def keep_all(root: Path) -> None:
    """For a wheel, which may be installed where nobody can write."""
    for file in root.rglob("*.py"):
        statements_of(root, file)
    for package in root.glob("cook_rules/native/*/__init__.py"):
        c_digest(root, package.parent)


def _kept(root: Path, name: str, text: str, work_out: Callable[[], Any]) -> Any:
    file = root / "cook_rules" / "digests" / f"{name}.json"
    basis = hashlib.sha256(f"{_own_source()}{text}".encode()).hexdigest()
    with contextlib.suppress(OSError, ValueError, KeyError):  # it is missing, half written or out of date
        return json.loads(file.read_bytes())[basis]
    result = work_out()
    with contextlib.suppress(OSError):
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({basis: result}), "ascii")
    return result


@cache
def _own_source() -> str:
    return short_hash(Path(__file__).read_text("utf-8"))


def _parse(module: str, text: str) -> Iterator[Statement]:
    tree = ast.parse(text)
    body = [node for node in tree.body if not isinstance(node, ast.Import | ast.ImportFrom) and _acts(node)]
    imports = sorted(set(_imports(tree)))
    meanings = [*imports, *((name, f"{module}.{name}") for node in body for name in _defined(node))]
    mentioned = {name.partition(".")[0] for name in _used(tree)}
    for name, source in imports:
        # An import that the module makes no use of is there for what it does.
        yield Statement([name] if name in mentioned else [name, ALWAYS], source, [source])
    for node in body:
        used = {name.partition(".") for name in _used(node)}
        uses = sorted(
            {full + dot + rest for first, dot, rest in used for name, full in meanings if name == first}
        )
        yield Statement(_defined(node), short_hash((_plain(node), uses)), uses)


def _imports(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Each name that an import binds anywhere in the module, and what it stands for."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield from ((alias.asname or alias.name, f"{node.module}.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (package, package)


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        decorators = {ast.unparse(own).partition("(")[0].rpartition(".")[2] for own in node.decorator_list}
        return [node.name] if decorators <= _PLAIN_DECORATORS else [node.name, ALWAYS]
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return [ALWAYS if name == "_" else name]
        case ast.Assign([ast.Tuple(targets)]):
            return [target.id if isinstance(target, ast.Name) else ALWAYS for target in targets]
        case ast.If(test, orelse=[]) if ast.unparse(test) in ("TYPE_CHECKING", "__name__ == '__main__'"):
            return []  # an import never runs it
    return [ALWAYS]


def _used(node: ast.AST) -> Iterator[str]:
    """The names in it, each with the attributes that follow it."""
    if isinstance(node, ast.Name | ast.Attribute) and re.fullmatch(r"[\w.]+", dotted := ast.unparse(node)):
        yield dotted
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield from re.findall(r"\b_?[A-Z]\w*", node.value)  # it may be an annotation in quotes
    elif _acts(node):
        for child in ast.iter_child_nodes(node):
            yield from _used(child)


def _acts(node: object) -> bool:
    """False for a docstring, and for the `pass` that may stand in its place."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not (is_docstring or isinstance(node, ast.Pass))


def _plain(node: object) -> object:
    """As `ast.dump`, but without the empty fields, of which each version of Python has others."""
    if isinstance(node, list):
        return [_plain(item) for item in node if _acts(item)]
    if isinstance(node, ast.JoinedStr):  # some versions also give an f-string empty pieces
        return ["f", *(_plain(piece) for piece in node.values if getattr(piece, "value", None) != "")]
    if isinstance(node, ast.AST):
        fields = {name: _plain(value) for name, value in ast.iter_fields(node)}
        return type(node).__name__, {name: value for name, value in fields.items() if value not in (None, [])}
    return node


def _c_tokens(text: str) -> Iterator[str]:
    code = re.sub(_C_COMMENT_OR_TEXT, lambda found: found[1] or " ", text.replace("\\\n", ""), flags=re.S)
    for line in code.split("\n"):
        yield from re.findall(_C_TOKEN, line)
        if line.lstrip().startswith("#"):  # the only lines whose ends mean something
            yield "\n"
