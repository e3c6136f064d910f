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
