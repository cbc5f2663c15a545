"""The command line. It parses, calls the library and prints."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence

from bitmine.cli.parser import as_flags, make_parser
from bitmine.errors import BitmineError

DONE, BAD_INPUT, PARTIAL, INTERRUPTED = 0, 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    options = vars(make_parser(next(iter(arguments), None)).parse_args(arguments))
    if argv is None:  # the process is ours
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused, and its idle threads spin at start
        gc.set_threshold(100_000)  # imports make many objects and no garbage
        atexit.register(gc.freeze)  # and the end of the process frees it all
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are removed
    try:
        from bitmine.cli import commands

        complete = commands.run(options.pop("command"), options)
        sys.stdout.flush()
        return DONE if complete else PARTIAL
    except BrokenPipeError:  # the reader has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return DONE
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except (BitmineError, OSError) as error:
        return _fail(f"error: {as_flags(str(error))}", BAD_INPUT)
    except MemoryError:
        return _fail("error: out of memory: raise the threshold, or use less data", BAD_INPUT)


def _fail(message: str, status: int) -> int:
    from bitmine.terminal import printable

    print("bitmine:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    return status
