"""`python -m roclib` is the `roclib` command."""

import sys

from roclib.study._cli import main

if __name__ == "__main__":
    sys.exit(main())
