from types import SimpleNamespace

from coverslip import progress
from coverslip.progress import Reporter


def test_a_log_gets_the_rate_and_the_time_left(capsys, monkeypatch):
    with Reporter().bar("Encoding", 10, "slides", "tiles") as bar:
        monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: bar.started + 60))
        bar.advance(2, 3000)
        assert capsys.readouterr().out == "Encoding: 2/10 slides, 50.0 tiles/s, 0:04:00 left\n"


def test_a_terminal_gets_a_bar_and_names_are_never_markup(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with Reporter().bar("[bold]x[/]", 4, "fits") as bar:
        bar.advance(1)
    printed = capsys.readouterr().out
    assert "━" in printed
    assert "[bold]x[/]: 1/4 fits" in printed


def test_resumed_steps_do_not_shorten_the_time_left(monkeypatch):
    with Reporter().bar("Training", 6, "fits") as bar:
        clock = SimpleNamespace(monotonic=lambda: bar.started)
        monkeypatch.setattr(progress, "time", clock)
        bar.advance(3, 3)
        assert str(bar) == "3/6 fits"
        clock.monotonic = lambda: bar.started + 60
        bar.advance(1)
        assert str(bar).endswith("0:02:00 left")
