"""Opens the window on a run."""

import signal
import sys
from contextlib import ExitStack, closing

from taxiline.display.sounds import tone
from taxiline.display.system import check_system
from taxiline.errors import InputError
from taxiline.events import Level
from taxiline.radio.speaker import Speaker
from taxiline.runtime.player import Player


def show(player: Player) -> None:
    """Returns when the window is closed."""
    check_system(window=True)
    from PySide6.QtWidgets import QApplication

    from taxiline.display.window import Window

    application = QApplication.instance() or QApplication([])
    with ExitStack() as cleanup:
        speaker, remark = None, ""
        try:
            speaker = cleanup.enter_context(closing(Speaker()))
        except InputError as error:
            print(f"taxiline: {(remark := f'No sound: {error}')}", file=sys.stderr)

        def sound(level: Level) -> None:
            if speaker:
                speaker.play("alerts", tone(level))
            else:
                QApplication.beep()

        if speaker and player.speed == 1:
            player.on_audio = lambda samples: speaker.play("radio", samples)
        window = Window(player, sound, remark)
        window.show()
        application.processEvents()
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda *_: application.quit())
        player.start()
        application.exec()
