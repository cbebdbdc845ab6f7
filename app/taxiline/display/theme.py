"""Colours and type. Red and amber are kept for alerts, and magenta for the route."""

from functools import cache

from PySide6.QtGui import QFont, QFontDatabase

from taxiline.files import BUNDLED

GROUND = "#0b1016"
PANEL = "#131b24"
RULE = "#26323f"
TEXT = "#e8edf2"
DIM = "#8d9aa8"
APRON = "#1f2832"
TAXIWAY = "#39444f"
CENTRELINE = "#7d7f5e"
RUNWAY = "#59636e"
TERMINAL = "#1f4a68"
BUILDING = "#1b3345"
SIGN = "#e9dc7a"
ROUTE = "#ff4ff0"
OURS = "#5fd7ff"
OPEN = "#4be08a"
CAUTION = "#ffb000"
WARNING = "#ff3b30"

LEVEL_COLOURS = {"warning": (WARNING, "#ffffff"), "caution": (CAUTION, "#000000"), "advisory": (RULE, OURS)}

STYLE = f"""
QWidget {{ background: {PANEL}; color: {TEXT}; }}
QLabel {{ background: transparent; }}
QPushButton {{ background: {RULE}; color: {TEXT}; border: 0; border-radius: 4px; padding: 8px 14px; }}
QPushButton:hover, QPushButton:focus {{ background: {TAXIWAY}; }}
QPlainTextEdit {{ border: 0; border-left: 1px solid {RULE}; }}
QScrollBar:vertical {{ width: 6px; }}
QScrollBar::handle:vertical {{ background: {TAXIWAY}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
QProgressBar {{ background: {RULE}; border: 0; max-height: 6px; }}
QProgressBar::chunk {{ background: {OURS}; }}
"""


@cache
def _load_fonts() -> None:
    for file in (BUNDLED / "assets" / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(file))


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    _load_fonts()
    chosen = QFont("B612")
    chosen.setPixelSize(pixels)
    chosen.setBold(bold)
    return chosen
