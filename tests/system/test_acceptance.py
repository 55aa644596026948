"""The parts of the acceptance script that need no Windows: its syntax, and the ZIP that it leaves."""
import zipfile

from harness.case import WineCase
from harness.powershell import run_powershell, skip_without_powershell
from harness.wine import ROOT, windows_path

FOLDER = ROOT / "tests/windows"


class AcceptanceTest(WineCase):
    def test_every_file_parses_and_a_failure_leaves_its_evidence_in_the_zip(self):
        skip_without_powershell()
        scripts = sorted(FOLDER.rglob("*.ps1"))
        self.assertEqual([path.name for path in scripts if not path.read_bytes().isascii()], [])
        result = self.wine.folder / "result.zip"
        [errors] = run_powershell(self.wine, r"""
            , @(foreach ($path in $scripts) {
                $found = $null
                $null = [Management.Automation.Language.Parser]::ParseFile($path, [ref]$null, [ref]$found)
                $found | ForEach-Object { "${path}: $_" }
            })
            . "$library\checking.ps1"
            . "$library\evidence.ps1"
            function Invoke-Bpctl { @{ Output = 'Level: High' } }
            $evidence = Start-Evidence "$zip.parts"
            Invoke-Part 'a part' { Check 'a sum' 2 { 1 + 1 }; Check 'another' 3 { 1 + 1 } }
            $null = Stop-Evidence $zip""", scripts=[windows_path(path) for path in scripts],
                                  library=windows_path(FOLDER / "lib"), zip=windows_path(result))
        self.assertEqual(errors, [])
        with zipfile.ZipFile(result) as saved:
            self.assertRegex(saved.read("transcript.txt").decode(), "(?s)PASS a sum.*FAIL another")
            self.assertRegex(saved.read("failure-1.txt").decode(), "(?s)another: expected '3'.*Level: High")
