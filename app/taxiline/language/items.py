"""Groups a call's tokens into runways, taxiways, stands, frequencies and plain words."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from taxiline.events import Context
from taxiline.language.tagger import Tagged
from taxiline.language.tokens import NUMERIC, is_symbol, symbols
from taxiline.phraseology.alphabet import SIDE_WORDS, runway_name

ItemKind = Literal["RWY", "TWY", "GATE", "SPOT", "MHZ", "word", "other"]

SECOND_THOUGHTS = {"…", "correction", "er", "sorry"}
_SIDES = {word: letter for letter, word in SIDE_WORDS.items()}
_STAND_WORDS: dict[str, ItemKind] = {"gate": "GATE", "stand": "GATE", "bay": "GATE", "spot": "SPOT"}
_NAMED_BY_WORD = {"inner", "outer"}


@dataclass(slots=True)
class Item:
    kind: ItemKind
    text: str
    span: range
    spoken: bool = False  # a taxiway said as a letter word, which the next may extend


@lru_cache(maxsize=8)
def _word_names(taxiways: frozenset[str]) -> set[str]:
    """LINK, where the airport has a LINK11."""
    return {"LINK"} | {match[1] for name in taxiways if (match := re.fullmatch(r"([A-Z]{3,})\d+", name))}


class _Reader:
    def __init__(self, tagged: Tagged, blocked: Collection[int], context: Context) -> None:
        self.tagged, self.tokens, self.context = tagged, tagged.tokens, context
        self.blocked = blocked

    def word(self, at: int) -> str:
        return self.tokens[at].word if 0 <= at < len(self.tokens) else ""

    def chance(self, label: str, at: int) -> float:
        return self.tagged.chance(label, range(at, at + 1))

    def numerals_end(self, at: int) -> int:
        while at < len(self.tokens) and at not in self.blocked and is_symbol(token := self.tokens[at]):
            if token.kind not in (*NUMERIC, "word") or (
                token.word in ("double", "triple") and not self.is_numeric(at + 1)
            ):
                break
            at += 1
        return at

    def is_numeric(self, at: int) -> bool:
        return at < len(self.tokens) and at not in self.blocked and self.tokens[at].kind in NUMERIC

    def runway(self, at: int) -> Item | None:
        announced = self.word(at - 1) in ("runway", "runways") or (
            self.word(at - 1) == "cross" and not self.is_numeric(at + 2)
        )
        if self.tokens[at].kind == "code":
            match = re.fullmatch(r"(\d\d?)([LRC])", self.tokens[at].value)
            name = match and runway_name(match[1], match[2])
            return Item("RWY", name, range(at, at + 1)) if name else None
        if not self.is_numeric(at) or not (announced or self.chance("runway", at) > 0.4):
            return None
        end = at + 1
        if self.is_numeric(end) and self.tokens[at].kind != "number" and len(symbols(self.tokens[at : end + 1])) == 2:
            end += self.chance("runway", end) > 0.1 or not self.is_numeric(end + 1)
        number = symbols(self.tokens[at:end])
        side = _SIDES.get(self.word(end), "")
        if side and self.context.runways and runway_name(number, side) not in self.context.runways:
            side *= runway_name(number) not in self.context.runways
        elif side and not self.context.runways:
            side *= self.chance("direction", end) < self.chance("runway", end)
        name = runway_name(number, side)
        return Item("RWY", name, range(at, end + bool(side))) if name else None

    def frequency(self, at: int) -> Item | None:
        if self.tokens[at].kind == "decimal":
            whole, _, part = self.tokens[at].value.partition(".")
            end = at + 1
        elif self.chance("frequency", at) > 0.4 and (self.is_numeric(at) or self.word(at) in ("point", "decimal")):
            point = end = self.numerals_end(at)
            if self.word(point) in ("point", "decimal"):
                end = self.numerals_end(point + 1)
            whole, part = symbols(self.tokens[at:point]), symbols(self.tokens[point:end])
            if not part:
                size = 3 if re.match("1[123]", whole) and len(whole) > 3 else 2
                whole, part = whole[:size], whole[size:]
            if not (whole or part).strip("0") or not part or not 18 <= int(whole or 18) % 100 <= 36:
                return None
        else:
            return None
        return Item("MHZ", f"{whole}.{part[:3].rstrip('0') or '0'}", range(at, end))

    def stand(self, at: int) -> Item | None:
        kind = _STAND_WORDS.get(self.word(at))
        if self.word(at) in ("position", "parking") and self.chance("gate", at) > 0.5:
            kind = "GATE"
        start = at + 1 + (self.word(at + 1) == "number")
        return (
            self.stand_name(kind, at, start)
            if kind and start < len(self.tokens) and start not in self.blocked
            else None
        )

    def stand_name(self, kind: ItemKind, at: int, start: int) -> Item | None:
        """The name that begins at `start`, or the one that the speaker corrects it to."""
        end = start
        if self.tokens[start].kind in ("letter", "code"):
            end += 1
        if symbols(self.tokens[start:end]).isalpha() or start == end:
            end = self.numerals_end(end)
            # In "gate twenty alpha", alpha may be the gate's or begin the route.
            is_letter = end < len(self.tokens) and self.tokens[end].kind == "letter" and end not in self.blocked
            alone = end + 1 >= len(self.tokens) or end + 1 in self.blocked or not self.tokens[end + 1].value
            end += kind == "GATE" and is_letter and (alone or self.chance("gate", end) > self.chance("taxi_route", end))
        after = end
        while self.word(after) in (",", *SECOND_THOUGHTS):
            after += 1
        corrected = not SECOND_THOUGHTS.isdisjoint(map(self.word, range(end, after)))
        if corrected and after < len(self.tokens) and self.tokens[after].value and after not in self.blocked:
            return self.stand_name(kind, at, after)
        name = symbols(self.tokens[start:end])
        return Item(kind, name, range(at, end)) if name else None

    def taxiway(self, at: int) -> Item | None:
        token, end = self.tokens[at], at + 1
        if token.word in _NAMED_BY_WORD:
            return Item("TWY", token.word.upper(), range(at, end)) if self.word(end) != "marker" else None
        if token.word in ("double", "triple") and end < len(self.tokens) and self.tokens[end].kind == "letter":
            return Item("TWY", symbols(self.tokens[at : end + 1]), range(at, end + 1))
        numbered = token.kind in NUMERIC and self.word(at - 1) == "taxiway"
        is_word = token.word.upper() in _word_names(self.context.taxiways)
        if not (numbered or is_word or (token.kind in ("letter", "code") and token.value[0].isalpha())):
            return None
        if token.kind != "code" or token.value.isalpha():
            while self.is_numeric(end) and len(symbols(self.tokens[at + 1 : end])) < 3:
                name = symbols(self.tokens[at : end + 1])
                if (
                    name not in self.context.taxiways
                    and max(self.chance(s, end) for s in ("runway", "frequency")) > 0.5
                ):
                    break
                end += 1
        name = (token.word.upper() if is_word and not token.value else "") + symbols(self.tokens[at:end])
        return Item("TWY", name, range(at, end), token.kind == "letter")


def items_of(tagged: Tagged, blocked: Collection[int], context: Context) -> list[Item]:
    """`blocked` tokens are callsigns and the like, whose letters and digits name no place."""
    reader = _Reader(tagged, blocked, context)
    items: list[Item] = []
    at = 0
    while at < len(tagged.tokens):
        if at in blocked:
            items.append(Item("other", "", range(at, at + 1)))
        else:
            found = reader.frequency(at) or reader.stand(at) or reader.runway(at) or reader.taxiway(at)
            items.append(found or Item("word", tagged.tokens[at].word, range(at, at + 1)))
        at = items[-1].span.stop
    return items
