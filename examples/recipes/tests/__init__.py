import sys
from pathlib import Path

# The test client lies in the package, which need not be installed.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "src"))
