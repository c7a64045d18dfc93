"""Worker processes, whose results come back in order and whose death is survived.

The standard pools share one pipe among workers, and can wait for ever on one that was killed while writing to it.
Here each has a pipe of its own, so that either side's death is an end of file for the other.
"""

import multiprocessing
import signal
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from termino.errors import TerminoError
from termino.outputs.chunks import Chunk
from termino.runs.annotator import Annotator, Outcome, Recipe, collect_garbage_seldom

# The one start method that every system has. The lexicon is shared all the same, as a memory-mapped file.
_CONTEXT = multiprocessing.get_context("spawn")
_CHUNKS_AHEAD = 3  # for each worker
_DEATHS_IN_A_ROW = 5
_GONE = (EOFError, OSError)


def _serve(pipe: Any, recipe: Recipe) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process decides
    collect_garbage_seldom()
    with suppress(*_GONE):
        try:
            annotator = Annotator(recipe)
        except TerminoError as error:
            pipe.send(error)
            return
        pipe.send(None)
        while True:
            pipe.send(annotator(pipe.recv()))


class _Worker:
    """A process that starts when it is first needed, and again after dying."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._process: Any = None
        self._pipe: Any = None
        self._deaths = 0
        self._is_stopped = False

    def __call__(self, chunk: Chunk) -> Outcome:
        if outcome := self._attempt(chunk):
            return outcome
        cause = "a worker process died on it, perhaps for lack of memory"
        return Outcome.join(
            [self._attempt(single) or Outcome.failure(single.notes[0], cause) for single in chunk.split()]
        )

    def _attempt(self, chunk: Chunk) -> Outcome | None:
        """None if the process died while it had the notes."""
        while self._pipe is None:
            self._start()
        try:
            self._pipe.send(chunk)
            outcome: Outcome = self._pipe.recv()
        except _GONE:
            self._bury()
            return None
        self._deaths = 0
        return outcome

    def _start(self) -> None:
        if self._is_stopped or self._deaths >= _DEATHS_IN_A_ROW:
            raise TerminoError("worker processes keep dying, perhaps for lack of memory; try fewer --jobs")
        self._pipe, theirs = _CONTEXT.Pipe()
        process = _CONTEXT.Process(target=_serve, args=(theirs, self._recipe), daemon=True)
        with theirs:
            process.start()
        self._process = process
        try:
            if error := self._pipe.recv():
                raise error
        except _GONE:
            self._bury()

    def _bury(self) -> None:
        self.close()
        self._deaths += 1

    def stop(self) -> None:
        """Ends any wait for the process, from another thread."""
        self._is_stopped = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        self._process = self._pipe = None


def annotate_in_processes(chunks: Iterable[Chunk], recipe: Recipe, jobs: int) -> Generator[tuple[Chunk, Outcome]]:
    """Each chunk with its outcome, in order. An empty chunk flushes the pending ones. Close it to end the processes."""
    workers = [_Worker(recipe) for _ in range(jobs)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def annotate(chunk: Chunk) -> tuple[Chunk, Outcome]:
        worker = idle.get()
        try:
            return chunk, worker(chunk)
        finally:
            idle.put(worker)

    pending: deque[Future[tuple[Chunk, Outcome]]] = deque()
    threads = ThreadPoolExecutor(jobs)
    try:
        for chunk in chunks:
            if chunk.notes:
                pending.append(threads.submit(annotate, chunk))
            while len(pending) >= (_CHUNKS_AHEAD * jobs if chunk.notes else 1):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for worker in workers:
            worker.stop()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()
