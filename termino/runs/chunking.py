"""Grouping notes into batches for annotation, without delaying those of a slow pipe."""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue, ShutDown
from threading import Thread

from termino.document import Document
from termino.text.tokens import batches

_NOTE_OVERHEAD = 50  # characters that a note counts for beyond its text, so that a batch of empty notes is bounded
_QUEUE_SIZE = 128
_MAX_DELAY_SECONDS = 0.1


def batch_notes(notes: Iterable[Document]) -> Iterator[list[Document]]:
    return batches((note, len(note.text) + _NOTE_OVERHEAD) for note in notes)


def batch_piped_notes(notes: Iterable[Document]) -> Generator[list[Document]]:
    """Yield a batch once it is full or `_MAX_DELAY_SECONDS` old, and an empty one when the pipe goes idle."""
    queue: Queue[Document] = Queue(_QUEUE_SIZE)
    errors: list[Exception] = []

    def read_into_queue() -> None:
        try:
            for note in notes:
                queue.put(note)
        except Exception as error:
            errors.append(error)
        finally:
            queue.shutdown()

    def iter_until_deadline(first_note: Document) -> Iterator[Document]:
        deadline = time.monotonic() + _MAX_DELAY_SECONDS
        yield first_note
        with suppress(Empty, ShutDown):
            while True:
                yield queue.get(timeout=max(deadline - time.monotonic(), 0))

    Thread(target=read_into_queue, daemon=True).start()
    timeout: float | None = None
    try:
        while True:
            try:
                first_note = queue.get(timeout=timeout)
            except Empty:
                timeout = None
                yield []
            else:
                timeout = _MAX_DELAY_SECONDS
                yield next(batch_notes(iter_until_deadline(first_note)))
    except ShutDown:
        if errors:
            raise errors[0] from None
    finally:
        queue.shutdown(immediate=True)
