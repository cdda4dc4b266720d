"""make.py calls `python -m _tools.assignment FOLDER OUTPUT SECONDS` to mark a folder."""

import signal
import sys
from pathlib import Path

from _tools.assignment.marking import MarkingError, mark_folder

# Being terminated must also stop the running notebook, and remove the unfinished marks file.
signal.signal(signal.SIGTERM, signal.default_int_handler)
try:
    mark_folder(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
except MarkingError as error:
    sys.exit(f"Error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
