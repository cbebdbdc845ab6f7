"""Opens whichever kind of recogniser a folder holds."""

from pathlib import Path

from taxiline.speech import tds
from taxiline.speech.download import Progress
from taxiline.speech.model import SHIPPED
from taxiline.speech.recogniser import ParakeetRecogniser, Recogniser


def load_recogniser(folder: Path | str | None, progress: Progress) -> Recogniser:
    path = Path(folder or SHIPPED)
    return tds.TdsRecogniser.load(path) if (path / tds.FILE).exists() else ParakeetRecogniser(path, progress)
