"""Each generated file, and what it should hold."""

import pkgutil
from importlib import import_module
from pathlib import Path

from codegen.c_checks import checks_header
from codegen.c_records import records_header
from codegen.tables import with_tables
from pakformat import schema
from pakformat.schema.records import Layout

ROOT = Path(__file__).parent.parent


def all_layouts() -> list[Layout]:
    names = [f"{schema.__name__}.{found.name}" for found in pkgutil.iter_modules(schema.__path__)]
    modules = map(import_module, names)
    return [value for module in modules for value in vars(module).values() if isinstance(value, Layout)]


def generate() -> dict[Path, str]:
    layouts, page = all_layouts(), ROOT / "docs/payload-formats.md"
    return {
        ROOT / "pakformat/include/zpkg_records.h": records_header(layouts),
        ROOT / "pakformat/include/zpkg/checks.h": checks_header(layouts),
        page: with_tables(page.read_text("utf-8"), layouts),
    }
