"""``python -m nexttan``."""

import sys

from nexttan.cli import main

if __name__ == "__main__":
    sys.exit(main())
