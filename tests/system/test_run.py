"""A skipped test is not shown as passed. Needs no build."""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


class RunTest(unittest.TestCase):
    def test_a_skip_is_reported_and_fails_ci(self):
        def code(body, ci):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "sample.py").write_text(
                    f"import unittest\nclass T(unittest.TestCase):\n    def test(self):\n        {body}\n")
                return subprocess.run([sys.executable, "-B", Path(__file__).with_name("run.py"), "sample"], check=False,
                                      env=os.environ | {"PYTHONPATH": folder, "CI": ci}, capture_output=True).returncode

        self.assertEqual([[code(body, ci) for ci in ("", "true")] for body in ("pass", "self.skipTest('no')", "1 / 0")],
                         [[0, 0], [77, 1], [1, 1]])
