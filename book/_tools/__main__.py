"""make.py calls `python -m _tools COMMAND [CHAPTER ...]` once the environment is installed."""

import sys

from _tools import commands
from _tools.browser import NoBrowserError
from _tools.pages import ChapterError

try:
    getattr(commands, sys.argv[1])(sys.argv[2:])
except (ChapterError, NoBrowserError, FileNotFoundError) as error:
    sys.exit(f"Error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
