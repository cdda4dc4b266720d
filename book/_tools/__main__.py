"""make.py calls `python -m _tools COMMAND [CHAPTER ...]` once the environment is installed."""

import gc
import os
import sys


def main(command: str, *chapters: str) -> None:
    # The imports and Sphinx make millions of objects, and hardly any garbage to collect.
    gc.set_threshold(200_000)
    from _tools import commands
    from _tools.browser import NoBrowserError
    from _tools.pages import ChapterError

    try:
        getattr(commands, command)(chapters)
    except (ChapterError, NoBrowserError, FileNotFoundError) as error:
        sys.exit(f"Error: {error}")


try:
    main(*sys.argv[1:])
except KeyboardInterrupt:
    print("Stopped. The chapters that had finished will not run again.", flush=True)
    # An ordinary exit would close the kernels' sockets under the threads that are using them.
    os._exit(130)
