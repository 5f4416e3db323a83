"""What the Python tests share."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SWOOP_BUILD", SOURCE / "build")).resolve()
