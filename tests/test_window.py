import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import pytest
import soundfile
from conftest import wait_for
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetrics
from PySide6.QtWidgets import QLabel
from test_radio import CLEARANCE, RATE

from taxiline.cli.flights import DEMO
from taxiline.display import theme
from taxiline.display.system import require_libraries
from taxiline.display.window import NOTICE, Window
from taxiline.errors import InputError
from taxiline.events import Alert
from taxiline.guidance.alerts import ALERTS
from taxiline.guidance.guide import Guide
from taxiline.radio.segmenter import Transmission
from taxiline.radio.transcript_file import TypedCall
from taxiline.runtime.live import LiveRun
from taxiline.runtime.log import LogWriter
from taxiline.runtime.planner import parse_place
from taxiline.runtime.player import Loading, Player
from taxiline.runtime.replay import Replay
from taxiline.runtime.session import Session
from taxiline.runtime.sources import open_sources
from taxiline.runtime.worker import MAX_WAITING, Worker

PATIENCE_MS = 60_000


def pixels_of(widget, colour):
    image, wanted = widget.grab().toImage(), QColor(colour).rgb()
    return sum(image.pixel(x, y) == wanted for x in range(0, image.width(), 2) for y in range(0, image.height(), 2))


@pytest.fixture
def opened(qtbot):
    threads, players = threading.active_count(), []

    def open_window(player):
        players.append(player)
        sounds = []
        qtbot.addWidget(window := Window(player, sounds.append))
        window.sounds = sounds
        with qtbot.waitExposed(window):
            window.show()
        player.start()
        return window

    yield open_window
    for player in players:
        player.close()
        assert player.failure is None
    wait_for(lambda: threading.active_count() <= threads)


def test_the_demo_in_a_real_window_and_its_replay(qtbot, opened, dfw, listener, tmp_path):
    guide, sources = Guide(dfw, "AAL2621"), open_sources(str(DEMO / "radio.ogg"), str(DEMO / "position.csv"))
    window = opened(LiveRun(Session(guide, LogWriter(tmp_path / "log", guide)), sources, 8, listener))
    assert any(NOTICE in label.text() for label in window.findChildren(QLabel))
    qtbot.waitUntil(lambda: window.strip.clearance.text() == "17R via K › EG", timeout=PATIENCE_MS)
    assert pixels_of(window.map, theme.ROUTE) > 200
    qtbot.waitUntil(lambda: "NOT CLEARED" in window.banner.text.text(), timeout=PATIENCE_MS)
    assert pixels_of(window.banner, theme.WARNING) > 5000
    assert {"caution", "warning"} <= set(window.sounds)
    assert "» 0:07  ATC to AAL2621" in window.radio.toPlainText()
    replayed = opened(Replay(tmp_path / "log", 50))
    qtbot.waitUntil(lambda: "NOT CLEARED" in replayed.banner.text.text(), timeout=PATIENCE_MS)


def test_the_pilot_answers_a_question_and_text_stays_text(qtbot, opened, dfw, listener):
    session = Session(Guide(dfw, "AAL2621"))
    session.feed(parse_place("spot 10", dfw))
    session.feed_calls(
        0, 0, 0, listener.interpret("American 26, runway 17R, taxi via K, EG. <html>", session.context()), None
    )
    window = opened(Player(session, 0))
    assert window.question.isVisible()
    assert "<html>" in window.radio.toPlainText()
    qtbot.mouseClick(window.question.buttons[0], Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: window.strip.clearance.text() == "17R via K › EG", timeout=PATIENCE_MS)
    assert not window.question.isVisible()


def test_the_download_is_shown_and_every_alert_fits(opened, dfw):
    window = opened(player := Player(Session(Guide(dfw, "AAL2621")), 0))
    player.loading = Loading("Downloading the speech model", 627_000_000, 2_508_000_000)
    window.refresh()
    assert (window.progress.value(), "627 of 2,508 MB" in window.status.text()) == (250, True)
    for kind, entry in ALERTS.items():
        window.banner.show_alert(
            Alert(0, kind, entry.level, entry.text.format("said HOLD_SHORT RWY 17R, cleared HOLD_SHORT RWY 17C")), False
        )
        assert (
            QFontMetrics(window.banner.text.font()).horizontalAdvance(window.banner.text.text()) < window.width() - 220
        )


def test_a_draft_shows_the_route_before_the_call_is_over_and_opens_nothing(dfw, listener):
    session = Session(Guide(dfw, "AAL2621"))
    session.feed(parse_place("spot 10", dfw))
    session.show_draft(
        listener.interpret("American 2621, runway 17R via K, EG, line up and wait", session.context())[0]
    )
    assert [hold.cleared for hold in session.snapshot.preview.report.holds] == [False]
    assert session.snapshot.state.route is None


def test_a_backlog_is_announced_and_keeps_every_call_in_order(dfw, listener):
    heard, notices = [], []
    worker = Worker(Session(Guide(dfw, "AAL1")), listener, lambda call, _: heard.append(call), notices.append)
    calls = [TypedCall(t, f"American {t}, hold position") for t in range(1, 9)]
    for call in calls:
        worker.submit(Transmission(0, CLEARANCE, 0, final=False))
        worker.submit(call)
    for _ in range(10):
        worker.work(0)
    assert (heard, notices[-2:]) == (calls, ["8 waiting", ""])
    for _ in range(MAX_WAITING + 1):
        worker.submit(calls[0])
    assert notices[-1].endswith("1 lost")


def test_a_missing_library_gives_the_line_that_installs_it():
    with pytest.raises(InputError, match="sudo apt-get install libnothing0"):
        require_libraries({"libnothing.so.0": "libnothing0"})


@pytest.fixture
def pulseaudio(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        socket_path = Path(folder) / "sock"
        for name, value in {
            "PULSE_SERVER": f"unix:{socket_path}",
            "PULSE_SINK": "radio",
            "PULSE_SOURCE": "radio.monitor",
        }.items():
            monkeypatch.setenv(name, value)
        modules = (
            f"module-native-protocol-unix socket={socket_path} auth-anonymous=1",
            "module-null-sink sink_name=radio norewinds=1",
        )
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"]
        command += [part for module in modules for part in ("-L", module)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | {"HOME": folder}) as server:
            wait_for(socket_path.exists)
            yield
            server.terminate()


@pytest.mark.skipif(not (shutil.which("pulseaudio") and shutil.which("paplay")), reason="needs PulseAudio")
def test_a_clearance_is_captured_from_a_sound_device(pulseaudio, tmp_path):
    soundfile.write(tmp_path / "call.wav", CLEARANCE, RATE)
    command = [sys.executable, "-m", "taxiline", "run", "--airport", "KDFW", "--callsign", "AAL2621", "--json"]
    command += ["--radio", "device:pulse", "--position", DEMO / "position.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run, closing(run.stdout) as lines:
        line = next(line for line in lines if '"t":2.' in line)
        subprocess.run(["paplay", tmp_path / "call.wav"], check=True)
        line = next(
            line for line in lines if '"type":"route"' in line or '"off_route"' in line or '"hold_short"' in line
        )
        run.terminate()
        lines.read()
    assert '"taxiways":["K","EG"]' in line
    assert run.returncode == 0
