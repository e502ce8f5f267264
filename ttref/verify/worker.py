"""The tested code runs in a process of its own, so that a crash or a hang costs one case."""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from typing import IO, Any

from ttref.verify.adapter import Reply, call, load_adapter

_IMPORT_SECONDS = 300


class Worker:
    """An adapter in a child process, which starts anew after it dies or is killed."""

    def __init__(self, target: str) -> None:
        self.target = target
        self._process: Any = None
        self._start()

    def _start(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed in `close`)
        command = [sys.executable, "-c", "from ttref.verify.worker import serve; serve()", self.target]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        self._replies: queue.Queue[Reply | None] = queue.Queue()
        threading.Thread(target=_forward, args=(self._process.stdout, self._replies), daemon=True).start()
        reply = self._receive(_IMPORT_SECONDS)
        if reply.kind != "answered":
            self.close()
            raise ValueError(reply.value if reply.kind == "raised" else f"{self.target} does not import: {reply.value}")
        self.functions: list[str] = reply.value

    def _receive(self, seconds: float) -> Reply:
        try:
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            self.close()
            return Reply("hung", f"no answer within {seconds:g} s")
        if reply is None:
            status = self._process.wait()
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 400, 0))
            output = self._log.read().decode(errors="replace").strip()
            self.close()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return Reply("died", f"the process ended ({cause})" + (f"; its last output: {output}" if output else ""))
        return reply

    def call(self, function: str, arguments: dict[str, Any], seconds: float) -> Reply:
        if self._process is None:
            self._start()
        with contextlib.suppress(BrokenPipeError):  # its death is reported below
            _send((function, arguments), self._process.stdin)
        return self._receive(seconds)

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()
            with contextlib.suppress(BrokenPipeError):
                self._process.stdin.close()
            self._log.close()
            self._process = None


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _forward(pipe: IO[bytes], replies: queue.Queue) -> None:
    with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(None)


def attempt(function: Any, arguments: dict[str, Any]) -> Reply:
    """`call`, with an exception as a reply."""
    began = time.perf_counter()
    try:
        return call(function, arguments)._replace(seconds=time.perf_counter() - began)
    except NotImplementedError as error:
        return Reply("declined", str(error))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}, line {place.lineno}"
        return Reply("raised", f"{type(error).__name__}: {str(error)[:500]} ({where})")


def serve() -> None:
    """The child's side. The tested code may print and read as it likes, so the pipes move out of its way."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    warnings.simplefilter("ignore")
    try:
        functions = vars(load_adapter(sys.argv[1]))
    except ValueError as error:
        return _send(Reply("raised", str(error)), replies)
    _send(Reply("answered", list(functions)), replies)
    with contextlib.suppress(EOFError):
        while True:
            name, arguments = pickle.load(requests)
            _send(attempt(functions[name], arguments), replies)
    return None
