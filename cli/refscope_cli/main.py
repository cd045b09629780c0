"""The entry point: how each way of ending becomes an exit status. It imports little, to handle Ctrl-C early."""

import gc
import os
import signal
import sys

_ERROR = 2

_signals_received: list[int] = []


def _interrupt(number: int, frame: object) -> None:
    _signals_received.append(number)
    raise KeyboardInterrupt


def _describe(error: BaseException) -> str:
    from refscope.errors import RefscopeError

    if isinstance(error, RefscopeError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    if os.environ.get("REFSCOPE_LOG_LEVEL") == "debug":
        sys.excepthook(type(error), error, error.__traceback__)
    from refscope.logs import redact

    return f"refscope met a bug ({type(error).__name__}: {redact(str(error))}); REFSCOPE_LOG_LEVEL=debug shows where"


def _run_command() -> int:
    from click import ClickException

    from refscope_cli.group import refscope

    if "_REFSCOPE_COMPLETE" in os.environ:
        from refscope_cli.completion.shells import register_shells

        register_shells()
    try:
        status = refscope.main(prog_name="refscope", standalone_mode=False)
    except ClickException as error:
        error.show()
        return _ERROR
    return status if isinstance(status, int) else 0


def _run() -> int:
    try:
        return _run_command()
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else _ERROR if end.code else 0
    except BaseException as error:
        # Libraries wrap an interruption in errors of their own, so the error's type does not tell.
        if _signals_received:
            return 128 + _signals_received[0]
        from refscope_cli.terminal import tell

        tell(_describe(error), "error")
        return _ERROR


def main() -> None:
    # An ingest that is told to end cancels its job and removes its temporary files, as it does on Ctrl-C.
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _interrupt)
    # We do no linear algebra, and starting a thread for each core is a good part of numpy's start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading modules makes many objects and no garbage, so collecting early only delays the answer.
    gc.set_threshold(100_000)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    try:
        status = _run()
    except OSError:  # stderr is gone too
        status = _ERROR
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Otherwise Python tries again as it exits, and complains.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # skips the garbage collection at exit
    sys.exit(status)
