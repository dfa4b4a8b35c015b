"""Checks a catalogue's translations, and writes those that msgfmt would."""

from cook_rules.drafts.game_type import SourceFile
from cook_rules.errors import CookError, at_line
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.strings import StringsSettings
from cook_rules.kinds.strings.placeholders import placeholder_fault
from cook_rules.kinds.strings.plurals import Plurals
from cook_rules.parsing.po import Message, read_catalogue
from pakformat.locales import fallbacks
from pakformat.payloads.strings import CONTEXT_END, FORM_END, encode_strings


def cook_strings(draft: SourceFile, settings: StringsSettings, bench: Workbench) -> bytes:
    header, messages = read_catalogue(draft.data)
    _require_distinct(messages)
    fields = {name.strip().lower(): value for name, value in header.items()}
    translated = [message for message in messages if message.is_translated]
    plurals = Plurals(fields.get("plural-forms"), any(len(message.sources) > 1 for message in translated))
    kept = [message for message in translated if _is_usable(message, plurals, bench)]
    if locale := settings.locale or next(iter(fallbacks(fields.get("language", ""))), ""):
        bench.decide("locale", locale)
    bench.decide("translated", f"{len(kept)} of {len(messages)}")
    translations = {_key(message): FORM_END.join(message.forms) for message in kept}
    return encode_strings(translations | {"": _header_text(header, plurals.field)})


def _require_distinct(messages: list[Message]) -> None:
    firsts: dict[object, Message] = {}
    for message in messages:
        if (first := firsts.setdefault((message.context, message.sources[0]), message)) is not message:
            cause = f"this message is also translated on line {first.line}"
            raise CookError(f"{cause}; delete one, or give each its own msgctxt", line=message.line)
        if message.context is None and not message.sources[0]:
            raise CookError("it has a second header; merge catalogues with msgcat", line=message.line)


def _is_usable(message: Message, plurals: Plurals, bench: Workbench) -> bool:
    """Warns of what is wrong with it."""
    if not all(message.forms):
        bench.warn(
            at_line(message.line, "a plural form is empty, so the message is left out; translate every form")
        )
        return False
    if len(message.sources) > 1 and len(message.forms) < plurals.needed:
        cause = f"it has {len(message.forms)} of the {plurals.needed} plural forms, so the source stands in for the rest"
        bench.warn(at_line(message.line, f"{cause}; add them, or correct Plural-Forms in the header"))
    if fault := placeholder_fault(message, plurals):
        bench.warn(at_line(message.line, fault))
    return True


def _key(message: Message) -> str:
    return ("" if message.context is None else message.context + CONTEXT_END) + FORM_END.join(message.sources)


def _header_text(header: dict[str, str], plural_forms: str) -> str:
    """The template's date changes with no message, and would put every language into each patch."""
    fresh = {"content-type": "Content-Type: text/plain; charset=UTF-8\n", "pot-creation-date": ""}
    fresh["plural-forms"] = plural_forms and f"Plural-Forms: {plural_forms}\n"
    lines = {name.strip().lower(): f"{name}: {value}\n" for name, value in header.items()}
    return "".join((lines | fresh).values())
