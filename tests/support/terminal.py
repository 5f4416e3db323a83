"""Runs a command with a terminal of its own for its input and output."""

import os
import pty
import select
import signal
import subprocess
import termios

PATIENCE_S = 60


class Terminal:
    def __init__(self, argv, **keywords):
        self.ours, self.theirs = pty.openpty()
        self.found_modes = self.modes()
        self.unread = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.theirs)
        self.process = subprocess.Popen(list(map(str, argv)), env=dict(os.environ, TERM="xterm"),
                                        **streams | keywords)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.interrupt() is None:
            self.process.kill()
        self.process.communicate()
        os.close(self.ours)
        os.close(self.theirs)

    def modes(self):
        return termios.tcgetattr(self.theirs)

    def type(self, keys):
        os.write(self.ours, keys.encode())

    def expect(self, text):
        """Returns what was shown before the next `text`."""
        for _ in range(PATIENCE_S * 10):
            before, found, after = self.unread.partition(text.encode())
            if found:
                self.unread = after
                return before.decode()
            self._read(0.1)
        raise AssertionError(f"{text!r} did not follow {self.unread[-2000:]!r}")

    def interrupt(self):
        """Sends what Ctrl-C does, and returns the exit status."""
        self.process.send_signal(signal.SIGINT)
        for _ in range(PATIENCE_S * 10):
            if self.process.poll() is not None:
                break
            self._read(0.1)
        return self.process.returncode

    def _read(self, timeout):
        if select.select([self.ours], [], [], timeout)[0]:
            self.unread += os.read(self.ours, 65536)
