"""Catalogues written in code, and gettext's own compiler to check ours by."""

import gettext
import json
import subprocess
from io import BytesIO

from tests.support.tools import require

ENGLISH = "nplurals=2; plural=(n != 1);"
RUSSIAN = (
    "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<12 || n%100>14) ? 1 : 2);"
)


def entry(source, translation, plural=None, context=None, flags=""):
    """`translation` is a list for a message with a plural."""
    fields = {"msgctxt": context, "msgid": source, "msgid_plural": plural}
    fields |= (
        {f"msgstr[{n}]": form for n, form in enumerate(translation)} if plural else {"msgstr": translation}
    )
    lines = [
        f"{key} {json.dumps(text, ensure_ascii=False)}\n" for key, text in fields.items() if text is not None
    ]
    return f"#, {flags}\n" * bool(flags) + "".join(lines) + "\n"


def catalogue(*entries, rule=ENGLISH, charset="UTF-8"):
    """Its header takes the first seven lines."""
    fields = ("Last-Translator: Ana", f"Content-Type: text/plain; charset={charset}", f"Plural-Forms: {rule}")
    return (
        '#, fuzzy\nmsgid ""\nmsgstr ""\n'
        + "".join(f'"{field}\\n"\n' for field in fields)
        + "\n"
        + "".join(entries)
    )


def messages_in(mo):
    return {key: text for key, text in gettext.GNUTranslations(BytesIO(mo))._catalog.items() if key}


def by_msgfmt(po):
    command = [require("msgfmt"), "-o", "-", "-"]
    return messages_in(subprocess.run(command, input=po, stdout=subprocess.PIPE, check=True).stdout)
