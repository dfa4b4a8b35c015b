"""A catalogue's Plural-Forms, tried on many numbers, so that no game meets a rule that fails."""

import gettext
import re
from collections import Counter
from functools import cache

from cook_rules.errors import CookError

_FIELD = re.compile(r"nplurals\s*=\s*(\d{1,2})\s*;\s*plural\s*=([^;\n]*);?\s*")
_ENGLISH = "nplurals=2; plural=(n != 1);"
_TRIED = (*range(1001), 1_000_000)
_FEW = 5  # a form that serves fewer numbers may spell them out, as in "one file"


class Plurals:
    def __init__(self, written: str | None, is_needed: bool) -> None:
        """A template's placeholder for the rule does no harm until a plural is translated."""
        self.field, self._uses = "", _uses_of("n != 1")
        if written is None:
            return
        try:
            if not (found := _FIELD.fullmatch(written)):
                raise ValueError("it is not of that form")
            if max(uses := _uses_of(found[2].strip())) >= int(found[1]) or min(uses) < 0:
                raise ValueError("it gives a form that nplurals does not count")
        except (ValueError, ArithmeticError, SyntaxError) as error:
            if is_needed:
                cause = f"its Plural-Forms cannot be used ({error})"
                raise CookError(f"{cause}; write its language's rule, such as {_ENGLISH}") from None
        else:
            self.field, self._uses = f"nplurals={found[1]}; plural={found[2].strip()};", uses

    @property
    def needed(self) -> int:
        """How many forms a message must have. Some rules count a last one that no whole number takes."""
        return max(self._uses) + 1

    def serves_few(self, form: int) -> bool:
        return self._uses[form] < _FEW


@cache
def _uses_of(rule: str) -> Counter[int]:
    """How many of the numbers take each form."""
    return Counter(map(gettext.c2py(rule), _TRIED))
