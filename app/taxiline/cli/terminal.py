"""Shared options, and what commands read from and write to a terminal."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import msgspec
import typer

from taxiline.errors import InputError

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")

AIRPORT_HELP = "An ICAO code that is bundled or imported, or an airport file."
MAX_LINE_CHARACTERS = 10_000_000

Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]
Airport = Annotated[str, typer.Option(help=AIRPORT_HELP)]
OptionalAirport = Annotated[str | None, typer.Option(help=AIRPORT_HELP)]


def print_json(value: Any) -> None:
    print(msgspec.json.encode(value).decode(), flush=True)


def input_lines() -> Iterator[tuple[str, str]]:
    """Each line of standard input, after the name that errors give it."""
    for number, line in enumerate(iter(lambda: sys.stdin.readline(MAX_LINE_CHARACTERS), ""), 1):
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"standard input: line {number}: is longer than the limit of 10 MB")
        yield f"standard input: line {number}", line.rstrip("\r\n")


def decode_line(where: str, line: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(line, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{where}: {error}") from error


class ProgressBars:
    """A bar on standard error for each task that takes a while."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None

    def __call__(self, task: str, done: int, total: int) -> None:
        if self._bar is not None and self._bar.desc != task:
            self._close()
        if not total:
            return
        if self._bar is None:
            from tqdm import tqdm

            pause_s = 0.2 if sys.stderr.isatty() else 20
            self._bar = tqdm(
                desc=task, total=total, initial=done, unit="", unit_scale=total > 1e6, delay=2, mininterval=pause_s
            )
        self._bar.update(done - self._bar.n)
        if done >= total:
            self._close()

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None
