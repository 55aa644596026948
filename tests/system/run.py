"""Runs one module of system tests for CTest, which would otherwise show a skipped test as passed."""
import os
import sys
import unittest

SKIPPED = 77  # SKIP_RETURN_CODE in CMakeLists.txt


def main() -> int:
    result = unittest.main(module=None, exit=False, verbosity=2).result
    if not result.wasSuccessful() or (result.testsRun == 0 and not result.skipped):
        return 1
    for test, reason in result.skipped:
        print(f"SKIPPED {test}: {reason}")
    if result.skipped:
        return 1 if os.environ.get("CI") else SKIPPED
    return 0


if __name__ == "__main__":
    sys.exit(main())
