"""The worker's side: jobs come on stdin, and messages go to stdout.

A thread keeps raising a signal, whose handler Python runs only between calls into libraries. So
each beat that is answered shows that the job is not stuck in one.
"""

import _thread
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

BEAT_SECONDS = 0.25
_ORPHAN_SECONDS = 5


class _Server:
    def __init__(self) -> None:
        self._messages, self._sending = os.fdopen(os.dup(1), "wb"), threading.Lock()
        os.dup2(2, 1)  # so that nothing that a library prints gets among the messages
        self._jobs: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._is_busy = self._has_answered = self._must_stop = False

    def run(self) -> None:
        signal.signal(signal.SIGINT, self._answer)  # on Ctrl-C it is the command that stops us
        for name in "SIGTERM", "SIGHUP":
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, self._ask_to_stop)
        for task in self._receive, self._beat:
            threading.Thread(target=task, daemon=True).start()
        while job := self._jobs.get():
            self._work(job)
            gc.collect()  # USD does not read a layer again while anything holds it

    def _work(self, job: bytes) -> None:
        self._is_busy = True
        try:
            report = pickle.loads(job)(progress=lambda *counts: self._send("progress", *counts))
            self._is_busy = False
            self._send("report", report)
        except Exception as error:
            self._send("error", error)

    def _send(self, *message: object) -> None:
        with self._sending:
            self._messages.write(pickle.dumps(message))
            self._messages.flush()

    def _answer(self, *_: object) -> None:
        self._has_answered = True
        if self._must_stop:
            self._must_stop = False  # or the next beat would interrupt the tidying
            raise KeyboardInterrupt

    def _ask_to_stop(self, *_: object) -> None:
        self._must_stop = True
        self._jobs.put(None)

    def _receive(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._jobs.put(pickle.load(sys.stdin.buffer))
        self._ask_to_stop()
        time.sleep(_ORPHAN_SECONDS)  # a command that is still alive has killed us by then
        os._exit(1)

    def _beat(self) -> None:
        while True:
            time.sleep(BEAT_SECONDS)
            if self._is_busy:
                if self._has_answered:
                    self._has_answered = False
                    with suppress(OSError):
                        self._send("alive")
                _thread.interrupt_main()


def serve() -> NoReturn:
    """Leaves without Python's shutdown, which a thread that is reading stdin would upset."""
    try:
        _Server().run()
    finally:
        os._exit(0)
