"""A launch that stays, and sleeps until it is given a case. So contenders can take turns within a tenth of a second."""

from __future__ import annotations

import contextlib
import os
import select
import subprocess
import time

LIFETIME = 3600  # seconds after which a launch is ended whatever it does
END_SECONDS = 10


class Standby:
    def __init__(self, command: list[str], variables: dict[str, str]) -> None:
        self.command = command
        self.variables = variables
        self.started = time.monotonic()
        self.cases: list[str] = []
        self.output = ""
        self.process = subprocess.Popen(
            ["timeout", "-k", "2", str(LIFETIME), *command],
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )

    def read(self, deadline: float) -> bool:
        """Returns False once the launch has ended or the time is up."""
        assert self.process.stdout is not None
        ready = select.select([self.process.stdout], [], [], max(0, deadline - time.monotonic()))[0]
        text = self.process.stdout.read(1 << 16) if ready else b""
        self.output += text.decode(errors="replace")
        return bool(text)

    def ask(self, case: str, seconds: int) -> str:
        """Returns what is printed up to the end of the case's line, or nothing if that does not come."""
        assert self.process.stdin is not None
        start, deadline = len(self.output), time.monotonic() + seconds
        self.cases.append(case)
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(f"{case}\n".encode())
        while "\n" not in self.output[start:].partition(f"{case}: ")[2]:
            if not self.read(deadline):
                return ""
        return self.output[start:]

    def end(self, patiently: bool) -> int:
        """Returns the exit status, which is that of timeout(1) if the launch had to be ended."""
        assert self.process.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(b"\n")
        deadline = time.monotonic() + (END_SECONDS if patiently else 0)
        while self.read(deadline):
            pass
        hangs = time.monotonic() >= deadline and self.process.poll() is None
        if hangs:
            self.process.terminate()
        self.process.communicate()
        return 124 if hangs else self.process.returncode
