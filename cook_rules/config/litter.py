"""The files that are left out unless `include` names them."""

_LITTER = ("~", "#", ".bak", ".tmp", ".swp", ".orig", "/thumbs.db", "/ehthumbs.db", "/desktop.ini", ".pyc")
_AUTHORING = ".blend .blend1 .blend2 .xcf .kra .max .ma .mb .c4d .spp .sbs .ztl .zpr .ase .aseprite .aup3"
# The ends of folded paths that start with a slash.
LITTER_ENDINGS = (*_LITTER, *_AUTHORING.split(), "/sconstruct", "/sconscript")
