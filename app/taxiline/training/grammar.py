"""A small grammar language for radio calls whose labels come with the words.

<rule>                     starts a rule; the indented lines below it are its alternatives
  3: text                  an alternative with weight 3
(a|b|)  [perhaps]          one of these; said half of the time
<rule>                     a rule, or one of the values in `values.py`
{slot ...} {COMMAND ...}   a labelled span
~                          the speaker breaks off
@intent                    an intent that the spans do not imply
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_SYMBOL = re.compile(r"<\w+>|\{\w+|@\w+|[()\[\]|},?]|\.(?!\w)|[^\s()\[\]|{}<,?.]+")


@dataclass(frozen=True)
class Choice:
    options: list[list["Node"]]
    weights: list[float] | None = None


@dataclass(frozen=True)
class Labelled:
    label: str
    body: list["Node"]


Node = str | Choice | Labelled


def _options(symbols: Iterator[str]) -> list[list[Node]]:
    """Reads up to the bracket that closes the current group."""
    options: list[list[Node]] = [[]]
    for symbol in symbols:
        if symbol in ")]}":
            break
        if symbol == "|":
            options.append([])
        elif symbol == "(":
            options[-1].append(Choice(_options(symbols)))
        elif symbol == "[":
            options[-1].append(Choice([[Choice(_options(symbols))], []]))
        elif symbol.startswith("{"):
            options[-1].append(Labelled(symbol[1:], [Choice(_options(symbols))]))
        else:
            options[-1].append(symbol)
    return options


@cache
def rules() -> dict[str, Choice]:
    lines: dict[str, list[str]] = {}
    for file in sorted(Path(__file__).with_name("phrases").glob("*.txt")):
        for line in file.read_text(encoding="utf-8").splitlines():
            if line.startswith("<"):
                current = lines.setdefault(line.strip(), [])
            elif line.startswith(" "):
                current.append(line.strip())
    return {name: _rule(alternatives) for name, alternatives in lines.items()}


def _rule(alternatives: list[str]) -> Choice:
    options: list[list[Node]] = []
    weights = []
    for line in alternatives:
        weight, _, text = line.rpartition(": ")
        options.append([Choice(_options(iter(_SYMBOL.findall(text))))])
        weights.append(float(weight or 1))
    return Choice(options, weights)
