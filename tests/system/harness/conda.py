"""Programs that scripts/lib/conda.sh unpacks, where it can."""

import unittest
from pathlib import Path

from .wine import BUILD


def conda_folder(name: str) -> Path:
    """Skips the test if the program could not be had."""
    if not (BUILD / f"tools/{name}.unpacked").exists():
        reason = BUILD / f"tools/{name}.missing"
        raise unittest.SkipTest(
            reason.read_text().strip() if reason.exists() else f"scripts/test has not fetched {name}"
        )
    return BUILD / "tools" / name
