"""Lua scripts, checked and compiled to Lua 5.4 bytecode."""

import re

import lupa
from lupa.lua54 import LuaRuntime

from cook_rules import AssetType, CookError

COMPILE = b"""function(text, name, strip)
    local chunk, problem = load(text, "@" .. name, "t")
    return chunk and string.dump(chunk, strip), problem
end"""


def required_scripts(source):
    """`require "scripts.util"` names scripts/util.lua, from the asset folder."""
    modules = re.findall(r"""^[^-\n]*\brequire\s*\(?\s*["']([\w.]+)["']""", source.text(), re.M)
    return [f"/{module.replace('.', '/')}.lua" for module in modules]


def compile_script(source, settings, uuids):
    compile_text = LuaRuntime(encoding=None).eval(COMPILE)
    bytecode, problem = compile_text(source.text().encode(), source.path.encode(), settings["lua_strip"])
    if bytecode is None:
        line, cause = re.search(r":(\d+): (.*)", problem.decode(errors="replace"), re.S).groups()
        raise CookError(f"{cause}; correct the script", line=int(line))
    return bytecode


LUA = AssetType(
    name="LuaImporter",
    extensions=[".lua"],
    payload_extension="luac",
    cook=compile_script,
    references=required_scripts,
    settings={"lua_strip": True},
    version=lupa.__version__,
)
