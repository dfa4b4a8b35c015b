"""One `[[rule]]` table: which assets it selects, and what it gives them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from cook_rules.config.conditions import When, parse_when
from cook_rules.config.locales import has_placeholder, parse_locale, spelled_for, with_locale
from cook_rules.config.settings import import_time_settings, known_settings
from cook_rules.drafts.game_type import GameType
from cook_rules.errors import Misconfigured, nearest
from cook_rules.importers.atlas.settings import SpriteSettings
from cook_rules.importers.registry import Registry
from cook_rules.importers.settings import PART_KINDS, PART_SETTINGS
from cook_rules.parsing.patterns import parse_patterns
from cook_rules.parsing.settings import Pairs, Setting, parse_settings
from pakformat.locales import PLACEHOLDER

EVERYTHING = "**"
RULE_KEYS = ("match", "platform", "when", "importer", "locale")
_FOR_WHOLE_MODELS = {"clips", "name_conventions"}
_MODEL_PART = re.compile(r"#(animation|mesh|collision|scene)/", re.I)


class Rule(NamedTuple):
    number: int  # among the rules of its file, from 1
    platform: str
    patterns: tuple[str, ...]
    when: When | None
    importer: str
    settings: dict[str, Any]
    locale: str | None = None  # what it gives its files: a locale, "" for none, or the placeholder
    templates: Pairs = ()  # the settings that hold the placeholder, as they are written

    def settings_for(self, matched: str, types: tuple[GameType, ...]) -> dict[str, Any]:
        """With `locale` among them. `matched` is what the placeholder of its pattern matched."""
        if self.locale is None:
            return self.settings
        locale = matched if self.locale == PLACEHOLDER else self.locale
        return self.settings | _filled(dict(self.templates), locale, types) | {"locale": parse_locale(locale)}


def parse_rule(number: int, platform: str, table: Mapping[str, Any], types: tuple[GameType, ...]) -> Rule:
    own = {name: value for key, value in table.items() if (name := key.strip().lower()) in RULE_KEYS}
    given = {key: value for key, value in table.items() if key.strip().lower() not in RULE_KEYS}
    when = parse_when(own["when"]) if "when" in own else None
    importer = _importer(own["importer"], types) if "importer" in own else ""
    if not (match := own.get("match", when and EVERYTHING)):
        raise Misconfigured('it has no pattern; add one such as match = "ui/**"')
    patterns = parse_patterns(match)
    locale = _locale(own.get("locale"), patterns)
    templates = {key: value for key, value in given.items() if locale and has_placeholder(value)}
    settings = _parsed({key: given[key] for key in given if key not in templates}, types)
    settings |= _filled(templates, "en", types)  # so that a fault shows now
    _filled(templates, "yue_Hant_419@" + 16 * "x", types)  # and with the longest that can match
    if when and when.usage and "usage" in settings:
        raise Misconfigured(
            "it both tests and sets usage; set usage in a rule that selects by match or by another condition"
        )
    if when and when.usage and (for_sprites := sorted(settings.keys() & SpriteSettings._fields)):
        raise Misconfigured(
            f"{for_sprites[0]} is settled before a sprite's usage is; set it in a rule that does not test usage"
        )
    if when and (for_parts := sorted(settings.keys() & PART_SETTINGS)) and not _may_hold_for_parts(when):
        raise Misconfigured(
            f"{for_parts[0]} is for meshes, for which {when} never holds; set it in a rule of its own"
        )
    for_files = import_time_settings(types).difference(PART_SETTINGS)
    if when and (early := ["importer"] if importer else sorted(for_files & {*settings})):
        raise Misconfigured(
            f"{early[0]} decides how a file is read, and when is tested only after that; "
            "set it in a rule that selects by match alone"
        )
    if (whole := sorted(settings.keys() & _FOR_WHOLE_MODELS)) and any(map(_MODEL_PART.search, patterns)):
        raise Misconfigured(
            f"{whole[0]} holds for a whole model, and not for a part; leave the # and all after it out"
        )
    return Rule(number, platform, patterns, when, importer, settings, locale, tuple(templates.items()))


def _parsed(given: Mapping[str, Any], types: tuple[GameType, ...]) -> dict[str, Any]:
    return parse_settings(given, dict.fromkeys(RULE_KEYS, Setting(None)) | known_settings(types))


def _filled(templates: Mapping[str, Any], locale: str, types: tuple[GameType, ...]) -> dict[str, Any]:
    filled = {
        key: with_locale(value, spelled_for(key.strip().lower(), locale)) for key, value in templates.items()
    }
    return _parsed(filled, types)


def _locale(written: object, patterns: tuple[str, ...]) -> str | None:
    if written not in (None, PLACEHOLDER):
        return parse_settings({"locale": written}, {"locale": Setting("", parse_locale)}, "")["locale"]
    having = [pattern for pattern in patterns if PLACEHOLDER in pattern]
    if (having or written) and len(having) < len(patterns):
        raise Misconfigured(
            f"not all of its patterns hold {PLACEHOLDER}; give the others a rule of their own"
        )
    if any("#" in pattern.partition(PLACEHOLDER)[0] for pattern in having):
        raise Misconfigured(
            f"{PLACEHOLDER} matches in a file's path, and not in a part's name; put it before the #"
        )
    return PLACEHOLDER if having else None


def _may_hold_for_parts(when: When) -> bool:
    tests_more = any(when._replace(kind=(), skinned=()))
    return not tests_more and (not when.kind or not set(when.kind).isdisjoint(PART_KINDS))


def _importer(written: object, types: tuple[GameType, ...]) -> str:
    registry, name = Registry(types), str(written).strip()
    if not registry.knows(name):
        names = {importer.name.lower(): importer.name for importer in registry.all}
        raise Misconfigured(
            f"there is no importer {written!r:.60}; name one such as {names[nearest(name, names)]}, "
            "or register that type in the SConstruct"
        )
    return name
