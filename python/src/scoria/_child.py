"""Scoria as a child process."""

import contextlib
import json
import os
import subprocess
import tempfile
import warnings
import weakref
from collections.abc import Mapping, Sequence
from typing import IO, Any

Path = str | os.PathLike[str]
Flag = Path | float | Sequence[Path] | None
"""The value of a command's flag: True for a switch, a list to repeat it, and None to leave it out."""

# Most choices are this one, which is worth not encoding each time.
WAIT = {"do": "wait"}


class ScoriaError(Exception):
    """Scoria could not make the run."""


class ChoiceError(ScoriaError, ValueError):
    """Scoria refused a choice. Nothing has changed, and the run can go on."""


class ScoriaWarning(UserWarning):
    """Something that Scoria says of its inputs."""


def arguments(flags: Mapping[str, Flag]) -> list[str]:
    """Turns gpu_sharing=True into --gpu-sharing=true, and from_="1d" into --from=1d."""
    words = []
    for name, given in flags.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None:
                text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
                words.append(f"--{name.rstrip('_').replace('_', '-')}={text.lower() if isinstance(value, bool) else text}")
    return words


class Child:
    """One command. It ends when this object is closed or collected, or Python ends in any way."""

    def __init__(self, program: Path, command: str, flags: Mapping[str, Flag]) -> None:
        # A pipe could fill up while nothing reads it.
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                [program, command, *arguments(flags)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                env={**os.environ, "SCORIA_END_WITH_PARENT": "1"},
            )
        except OSError as error:
            self._stderr.close()
            raise ScoriaError(f"cannot start {program}: {error.strerror}; put scoria on the PATH, or give program= its path") from None
        assert self._process.stdin and self._process.stdout
        self._stdin, self._stdout = self._process.stdin, self._process.stdout
        self._heard = 0
        self._closer = weakref.finalize(self, _end, self._process, [self._stdin, self._stdout, self._stderr])

    def close(self) -> None:
        self._closer()

    def ask(self, choice: Mapping[str, object]) -> dict[str, Any]:
        if not self._closer.alive:
            raise ScoriaError("the run has ended")
        try:
            self._stdin.write(b'{"do":"wait"}\n' if choice is WAIT else json.dumps(choice).encode() + b"\n")
            self._stdin.flush()
        except OSError:
            raise self._failure() from None
        answer = self.listen()
        if "error" in answer:
            raise ChoiceError(answer["error"])
        return answer

    def listen(self) -> dict[str, Any]:
        try:
            line = self._stdout.readline()
        except BaseException:
            self.close()  # after Ctrl-C, the answer would be taken for that of the next choice
            raise
        if not line.endswith(b"\n"):
            raise self._failure()
        message: dict[str, Any] = json.loads(line.decode())
        return message

    def finish(self) -> str:
        """Waits for the command to succeed, and returns the rest of its output."""
        output = self._stdout.read().decode()
        if self._process.wait() != 0:
            raise self._failure()
        self.warn()
        self.close()
        return output

    def warn(self) -> None:
        """Passes on what the command has said so far. It must be waiting, since the two share a place in the file."""
        for line in self._said().splitlines():
            warnings.warn(line, ScoriaWarning, stacklevel=4)

    def _said(self) -> str:
        self._stderr.seek(self._heard)
        said = self._stderr.read()
        self._heard += len(said)
        return said.decode(errors="replace")

    def _failure(self) -> ScoriaError:
        code = self._process.wait()
        said = self._said().strip().removeprefix("scoria: ")
        self.close()
        return ScoriaError(said or f"Scoria ended with code {code}")


def _end(process: "subprocess.Popen[bytes]", files: list[IO[bytes]]) -> None:
    process.terminate()  # on which it discards the results that it has begun
    for file in files:
        with contextlib.suppress(OSError):
            file.close()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
