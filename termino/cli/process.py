"""Behaviour of the whole process: errors and warnings as one line each, signals, and standard output."""

import errno
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from termino.errors import TerminoError
from termino.terminal import one_line

_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class MainGroup(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        _buffer_standard_output()
        with warnings.catch_warnings(), _exit_on_signals():
            warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {one_line(str(message))}", err=True)
            try:
                return super().main(*args, **kwargs)
            except OSError as error:
                _discard_unwritten_output()
                click.ClickException(_describe_os_error(error)).show()
                sys.exit(1)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TerminoError as error:
            raise click.ClickException(str(error)) from error


def _describe_os_error(error: OSError) -> str:
    cause = error.strerror or str(error)
    if error.filename is not None:
        return f"{error.filename}: {cause}"
    # Every other writer converts its own errors, and names its file.
    return f"standard output cannot be written: {cause}" if error.errno in _WRITE_ERRORS else cause


def _buffer_standard_output() -> None:
    """With PYTHONUNBUFFERED, a short write to a full disk raises nothing. Every command flushes what it writes."""
    stdout = sys.stdout
    if isinstance(raw_stream := getattr(stdout, "buffer", None), io.FileIO):
        raw_copy = io.FileIO(raw_stream.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw_copy), stdout.encoding, stdout.errors)


def _discard_unwritten_output() -> None:
    """The interpreter flushes standard output at exit, and would report the same error again."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as null_device:  # noqa: PTH123
            os.dup2(null_device.fileno(), sys.stdout.fileno())


@contextmanager
def _exit_on_signals() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into `SystemExit`, so that temporary files are removed."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_main_thread and hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # nohup ignores SIGHUP
    for number in numbers:
        signal.signal(number, lambda signal_number, _frame: sys.exit(128 + signal_number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
