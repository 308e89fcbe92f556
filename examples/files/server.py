"""What a host starts. Any Python can run this file and say what is missing."""

import os
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("This server needs Python 3.11 or later; this is " + sys.version.split()[0] + ".")

if __name__ == "__main__":
    sys.stdout = sys.stderr  # The package's own first lines may print, too.
    sys.path.insert(0, os.path.join(os.path.dirname(os.path.realpath(__file__)), "src"))
    from files_mcp.__main__ import main

    main()
