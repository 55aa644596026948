"""simulate and history on Performance Monitor's logs."""
import json
import re

from harness.case import WineCase
from harness.service import config_text
from harness.wine import ROOT

HEADER = ["(PDH-CSV 4.0) (W. Europe Standard Time)(-60)", r"\\MAIL1\LogicalDisk(D:)\% Free Space",
          r"\\MAIL1\LogicalDisk(D:)\Free Megabytes"]
SAMPLES = [[f"02/13/2026 09:{minute:02}:00.123", share, free] for minute, share, free in
           ((0, "20.0", "20480"), (10, "2.5", "2560"), (20, "0.5", "512"), (30, "20.0", "20480"))]
CHANGES = [("08:00", "Normal"), ("08:10", "Medium"), ("08:20", "High"), ("08:30", "Normal")]


def log(rows, separator=",", quote='"'):
    return "".join(separator.join(quote + cell + quote for cell in row) + "\r\n" for row in rows)


class PerfmonTest(WineCase):
    def run_on(self, command, content, *options):
        return self.bpctl(command, self.file("log.csv", content), "--config",
                          self.file("empty.config", config_text({})), *options)

    def assert_changes(self, done):
        self.assertEqual((done.returncode, re.findall(r"T(\d\d:\d\d):00Z +(\w+)", done.stdout)),
                         (0, CHANGES), done.stderr)

    def test_a_log_however_it_was_saved(self):
        rows = [HEADER, *SAMPLES]
        others = [rf"\\MAIL1\Thread(some process/{n})\Context Switches/sec" for n in range(6000)]
        wide = [[row[0], *(others if row is HEADER else [" "] * len(others)), *row[1:]] for row in rows]
        for name, saved in {
                "as written": log(rows).encode(), "BOM": log(rows).encode("utf-8-sig"),
                "Unicode text": log(rows, "\t", "").encode("utf-16"), "6,000 counters": log(wide).encode(),
                "joined by copy": log(rows).encode() + b"\x1a",
                "semicolons": re.sub(r"(?<!4)\.", ",", log(rows, ";", " ")).encode()}.items():
            with self.subTest(name):
                done = self.run_on("simulate", saved)
                self.assert_changes(done)
                self.assertIn(r"DatabaseDisk is from LogicalDisk(D:)\Free Megabytes", done.stderr)
                self.assertIn("LogDisk is MISSING", done.stderr)

    def test_no_program_leaves_the_decoding_of_text_to_the_c_runtime(self):
        """Its text modes differ between Wine and Windows, where they left a log unread."""
        # libcurl may import them for itself, so the programs' imports cannot tell.
        sources = {file: file.read_text() for folder in ("config", "monitor", "eventlog", "service")
                   for file in (ROOT / folder).rglob("*.c")}
        self.assertTrue(any("ReadFile(" in text for text in sources.values()))
        self.assertEqual([file for file, text in sources.items()
                          if re.search(r"\b(_setmode|_wopen|_wsopen|_read)\(|ccs=", text)], [])

    def test_history_rates_it(self):
        self.assertEqual(json.loads(self.run_on("history", log([HEADER, *SAMPLES]).encode(), "--json").stdout),
                         {"episodes": [{"began": "2026-02-13T08:10:00.123Z", "lasted_ms": 1200000, "peak": "High",
                                        "refused_ms": 1200000, "delayed_ms": 0, "resources": ["DatabaseDisk"],
                                        "ongoing": False, "unenforced_ms": 0, "ended": "2026-02-13T08:30:00.123Z",
                                        "unrecorded_ms": 0, "grew": "", "at_least": False,
                                        "refused_messages": 0}]})

    def test_translated_names_in_the_ansi_code_page(self):
        share, free = r"Disco lógico(D:)\% de espacio disponible", r"Disco lógico(D:)\Megabytes disponibles"
        saved = log([[HEADER[0], rf"\\MAIL1\{share}", rf"\\MAIL1\{free}"], *SAMPLES]).encode("cp1252")
        done = self.run_on("simulate", saved)
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"3  {free}", done.stderr)
        self.assert_changes(self.run_on("simulate", saved, "--counters",
                                        f"DatabaseDiskFree={free};DatabaseDiskPercentFree=2"))

    def test_a_bad_log_names_file_line_and_cause(self):
        for content, cause in ((log([HEADER, ["18:41.5", "20", "20"]]), "log.csv line 2: .*spreadsheet"),
                               (log([HEADER]) + "1" * 9_000_000, "line 2: .*longer than 8 MB")):
            done = self.run_on("simulate", content.encode())
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, cause)
