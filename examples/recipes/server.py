"""What a host starts. Any Python can run this file and say what is missing."""

import gc
import os
import sys

PROJECT = os.path.dirname(os.path.realpath(__file__))
VENV = os.path.join(PROJECT, ".venv")
PYTHON = os.path.join(VENV, "Scripts\\python.exe" if os.name == "nt" else "bin/python")

# A host's entry may name the Python that the project had before its .venv.
is_in_venv = os.path.realpath(sys.prefix) == os.path.realpath(VENV) or sys.executable == PYTHON
if __name__ == "__main__" and os.path.isfile(PYTHON) and not is_in_venv:
    command = [PYTHON, "-u", *sys.argv]
    if os.name != "nt":
        os.execv(PYTHON, command)
    import subprocess

    sys.exit(subprocess.call(command))

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("This server needs Python 3.11 or later; this is " + sys.version.split()[0] + ".")

if __name__ == "__main__":
    gc.disable()  # Until the server is loaded, which makes many objects and no garbage.
    sys.stdout = sys.stderr  # The package's own first lines may print, too.
    sys.path.insert(0, os.path.join(PROJECT, "src"))
    from recipes_mcp.__main__ import main

    try:
        main()
    except ModuleNotFoundError as error:
        advice = ". Install the dependencies as README.md says, and use the Python in .venv."
        sys.exit(str(error) + advice)
