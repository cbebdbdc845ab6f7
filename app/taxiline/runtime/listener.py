"""The two models, joined: from audio or text to meanings."""

import os
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from taxiline.events import Context, Meaning, Samples
from taxiline.speech.download import Progress, quietly

if TYPE_CHECKING:
    from taxiline.language.dialog import Interpreter
    from taxiline.speech.recogniser import Recogniser

MAX_ALTERNATIVES = 12

Judge = Callable[[Meaning], bool]  # whether a call's route can be taxied from where we stand


def _apart_from_the_route(meanings: list[Meaning]) -> list[object]:
    return [
        (m.speaker, m.callsign, [c.verb if c.verb in ("VIA", "TAXI_TO") else str(c) for c in m.commands])
        for m in meanings
    ]


class Listener:
    """Each model is loaded when first needed."""

    def __init__(self, progress: Progress = quietly) -> None:
        self._progress = progress

    @cached_property
    def interpret(self) -> "Interpreter":
        import torch

        from taxiline.language.dialog import Interpreter
        from taxiline.language.tagger import SHIPPED, Tagger

        torch.set_num_threads(1)  # these networks are too small to share out
        return Interpreter(Tagger.load(Path(os.environ.get("TAXILINE_LANGUAGE") or SHIPPED)))

    @cached_property
    def recognise(self) -> "Recogniser":
        from taxiline.speech.loading import load_recogniser

        return load_recogniser(os.environ.get("TAXILINE_SPEECH"), self._progress)

    def load(self, speech: bool) -> None:
        self._progress("Loading the language model", 0, 0)
        self.interpret("hold position")
        if speech:
            self.recognise  # noqa: B018

    def hear(
        self, samples: Samples, context: Context, judge: Judge | None = None, hurried: bool = False
    ) -> list[Meaning]:
        """Where the likeliest route is impossible, a close reading that differs only in its route may win."""
        hypotheses = self.recognise(samples, context, hurried)
        best = self.interpret(next(hypotheses).words, context)
        if judge is None or hurried or all(map(judge, best)):
            return best
        for hypothesis in islice(hypotheses, MAX_ALTERNATIVES):
            meanings = self.interpret(hypothesis.words, context)
            if _apart_from_the_route(meanings) == _apart_from_the_route(best) and all(map(judge, meanings)):
                return meanings
        return best
