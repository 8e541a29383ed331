"""What a person sees on a terminal while a result changes."""

import contextlib
import os
import pty
import re
import select
import signal
import termios

import pytest
from running import lines, start

WORDS = "CREATE STREAM s (n integer, word text);"
TOTALS = "SELECT word, sum(n) AS total FROM s GROUP BY 1 ORDER BY total DESC"


class Terminal:
    """Runs Weir, and follows the few codes that it may send. Any other fails the test."""

    def __init__(self, sql):
        self.ours, theirs = pty.openpty()
        self.resize(10, 60)
        self.weir = start(sql, stdout=theirs, stderr=theirs)
        os.close(theirs)
        self.received = b""

    def resize(self, height, width):
        termios.tcsetwinsize(self.ours, (height, width))

    def send(self, *records):
        self.weir.stdin.write(lines(*records).encode())

    def read(self):
        assert select.select([self.ours], [], [], 60)[0], self.lines()
        self.received += os.read(self.ours, 1 << 16)

    def wait_for(self, text):
        """Returns the lines once a whole frame shows the text."""
        while not re.search(rb"\x1b\[\d+A\Z", self.received) or text not in "\n".join(self.lines()):
            self.read()
        return self.lines()

    def wait_for_end(self):
        with contextlib.suppress(OSError):  # As a pseudo-terminal ends.
            while True:
                self.read()
        assert self.weir.wait(timeout=60) == 0
        return self.lines()

    def lines(self):
        """All that is on the screen or has scrolled off it, less notes."""
        shown, row, column = [""], 0, 0
        for piece in re.findall(r"\x1b\[\??\d*\w|[\r\n]|[^\x1b\r\n]+|\x1b", self.received.decode()):
            if piece == "\r":
                column = 0
            elif piece == "\n":
                row += 1
                shown += [""] * (row + 1 - len(shown))
            elif piece in ("\x1b[K", "\x1b[J"):
                shown[row] = shown[row][:column]
                shown = shown[: row + 1] if piece == "\x1b[J" else shown
            elif up := re.fullmatch(r"\x1b\[(\d+)A", piece):
                row -= int(up[1])
            elif piece not in ("\x1b[?7l", "\x1b[?7h"):
                assert piece.isprintable(), piece
                shown[row] = shown[row][:column] + piece + shown[row][column + len(piece) :]
                column += len(piece)
        return [line for line in shown if not line.startswith("note: ")]


@pytest.fixture
def open_terminal():
    with contextlib.ExitStack() as stack:

        def opened(sql):
            terminal = Terminal(sql)
            stack.callback(os.close, terminal.ours)
            stack.enter_context(terminal.weir)
            stack.callback(terminal.weir.kill)
            return terminal

        yield opened


def test_the_table_is_redrawn_in_place_above_the_progress(open_terminal):
    terminal = open_terminal(WORDS + TOTALS)
    terminal.send({"word": "a", "n": 5}, {"word": "\x1b[2J", "n": 1})
    terminal.wait_for("\\x1B[2J |     1")
    terminal.send({"word": "\x1b[2J", "n": 10})
    table = [" word    | total", "---------+-------", " \\x1B[2J |    11", " a       |     5", ""]
    *shown, progress = terminal.wait_for("    11")
    assert shown == table
    assert "results" in progress
    terminal.weir.stdin.close()
    assert terminal.wait_for_end() == table


def test_the_table_is_cut_to_the_screen_and_whole_after_an_interrupt(open_terminal):
    terminal = open_terminal(WORDS + TOTALS)
    terminal.send(*({"word": f"word number {n}", "n": n} for n in range(100)))
    shown = terminal.wait_for("… and 94 more rows")
    assert (len(shown), shown[2]) == (10, " word number 99 |    99")

    terminal.resize(6, 21)
    shown = terminal.wait_for("… and 98 more rows")
    assert (len(shown), shown[2]) == (6, " word number 99 |  …")

    terminal.weir.send_signal(signal.SIGINT)
    shown = terminal.wait_for_end()
    assert shown[2:102] == [f" word number {n:<2} | {n:5}" for n in reversed(range(100))]
    assert shown[102:] == ["interrupted after 100 rows", ""]


def test_appended_rows_scroll_above_the_table(open_terminal):
    terminal = open_terminal(
        f"{WORDS} CREATE QUERY c AS SELECT sum(n) FROM s; CREATE QUERY a AS SELECT n FROM s"
    )
    terminal.send({"n": 1})
    terminal.wait_for(" c     |   1")
    terminal.send({"n": 2})
    assert terminal.wait_for(" c     |   3")[:-2] == [
        " query | n",
        "-------+---",
        " a     | 1",
        " a     | 2",
        "",
        " query | sum",
        "-------+-----",
        " c     |   3",
    ]
