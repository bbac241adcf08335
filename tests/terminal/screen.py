"""Runs a program on a pseudo-terminal, and shows its screen through the pyte emulator."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import sysconfig
import termios
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from support.project import COMMAND_TIMEOUT_SECONDS, ENVIRONMENT
from tools.peers import PEER_DIRECTORY, install_peer

install_peer("terminal")
sys.path.append(sysconfig.get_path("purelib", "venv", {"base": str(PEER_DIRECTORY / "terminal")}))

import pyte  # noqa: E402


class Terminal:
    def __init__(
        self,
        command: list[str | Path],
        cwd: Path,
        env: Mapping[str, str] | None = None,
        columns: int = 120,
        rows: int = 30,
    ) -> None:
        self.screen = pyte.HistoryScreen(columns, rows, history=10_000)
        self.screen.write_process_input = self.send_keys  # responds to a program's terminal queries
        self.stream = pyte.ByteStream(self.screen)
        self.written = b""
        self.keyboard, device = os.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        variables = ENVIRONMENT | {"NO_COLOR": "", "TERM": "xterm", "PATH": os.environ["PATH"]}
        self.process = subprocess.Popen(
            command,
            cwd=cwd,
            env=variables | {"HOME": str(cwd)} | dict(env or {}),
            preexec_fn=lambda: os.login_tty(device),
        )
        os.close(device)

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)

    def send_keys(self, keys: str) -> None:
        os.write(self.keyboard, keys.encode())

    def read_output(self) -> bool:
        """Feed the program's next output to the screen. Returns False once it has exited."""
        if not select.select([self.keyboard], [], [], 0.1)[0]:
            return True
        try:
            data = os.read(self.keyboard, 1 << 16)
        except OSError:
            return False
        self.written += data
        self.stream.feed(data)
        return bool(data)

    def read_until(self, predicate: Callable[[str], object]) -> str:
        deadline = time.monotonic() + COMMAND_TIMEOUT_SECONDS
        while not predicate(self.get_text()):
            assert self.read_output() and time.monotonic() < deadline, self.get_text()
        return self.get_text()

    def wait_for_exit(self) -> int:
        deadline = time.monotonic() + COMMAND_TIMEOUT_SECONDS
        while self.read_output():
            assert time.monotonic() < deadline, self.get_text()
        return self.process.wait()

    def get_cells(self) -> list[list[pyte.screens.Char]]:
        """The lines that have scrolled away, then those in the window."""
        window = [self.screen.buffer[row] for row in range(self.screen.lines)]
        columns = range(self.screen.columns)
        return [[line[x] for x in columns] for line in [*self.screen.history.top, *window]]

    def get_text(self) -> str:
        return "\n".join(
            "".join(c.data for c in line).rstrip() for line in self.get_cells()
        ).rstrip()

    def get_text_in_color(self, color: str) -> str:
        return "".join(cell.data for line in self.get_cells() for cell in line if cell.fg == color)
