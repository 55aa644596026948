"""bpctl with no service: usage, config and simulate."""
import json
import re
import shutil

from harness.case import WineCase
from harness.service import config_text
from harness.wine import ROOT

VECTORS = ROOT / "tests/vectors"


class OfflineTest(WineCase):
    def test_vectors(self):
        cases = sorted(VECTORS.iterdir())
        self.assertGreaterEqual(len(cases), 20)
        for case in cases:
            with self.subTest(case.name):
                done = self.bpctl("simulate", case / "trace.csv", "--csv", "--config",
                                  case / "EdgeTransport.exe.config")
                self.assertEqual((done.returncode, done.stderr, done.stdout),
                                 (0, "", (case / "expected.csv").read_text()))

    def test_a_trace_however_it_was_saved(self):
        clean = (VECTORS / "failed-readings/trace.csv").read_text()
        quoted = "".join('"' + line.replace(",", '","') + '"\n' for line in clean.splitlines())
        for name, saved in {
                "BOM and CRLF": clean.replace("\n", "\r\n").encode("utf-8-sig"),
                "CR": clean.replace("\n", "\r"), "no last line end": clean.rstrip(),
                "Unicode text": clean.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
                "semicolons": "sep=;\n" + clean.replace(",", ";"), "capitals": clean.upper(),
                "Export-Csv": "#TYPE System.Object\n" + quoted, "spaces": clean.replace(",", " , "),
                "title and gaps": "Monday's outage,,\n\n" + clean.replace("\n", "\n,,\n\n")}.items():
            with self.subTest(name):
                self.assertEqual(self.bpctl("simulate", self.file("郵件.csv", saved), "--csv").stdout,
                                 (VECTORS / "failed-readings/expected.csv").read_text())

    def test_a_bad_trace_names_file_line_and_cause(self):
        for content, cause in (
                ("LogDiskSize,LogDiskFree\r\n\r\n1.07E+11,5\r\n", r"bad.csv line 3: LogDiskSize.*spreadsheet"),
                ("x" * 9_000_000, "line 1: .*longer than"), ("", "no header")):
            done = self.bpctl("simulate", self.file("bad.csv", content))
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, cause)

    def test_simulate_summarises(self):
        out = self.bpctl("simulate", VECTORS / "two-disks/trace.csv").stdout
        self.assertRegex(out, r"row 3 .* High +refusing all mail; .*LogDisk 95% is High; events 15004 15006")
        self.assertIn("6 rows, 4 level changes", out)
        self.assertIn("internet  refused for 8 s", out)

    def test_simulate_marks_where_a_delay_turns_into_refusal(self):
        trace = self.file("buckets.csv", "VersionBuckets\n0\n" + "230\n" * 12 + "0\n")
        self.assertEqual(re.findall(r"row (\d+) .*; events (.*)", self.bpctl("simulate", trace).stdout),
                         [("2", "15004"), ("12", "50016"), ("14", "15005")])
        self.assertIn("\n12,High,reject,reject,reject,reject,reject,,\n", self.bpctl("simulate", trace, "--csv").stdout)

    def test_a_record_that_release_1_0_0_wrote(self):
        record = ROOT / "tests/fixtures/traces-1.0.0"
        done = self.bpctl("history", record, "--csv")
        self.assertEqual((done.returncode, done.stderr, done.stdout.splitlines()[1:]),
                         (0, "", ["2026-12-26T19:30:44.744Z,601,High,402,199,VersionBuckets,false,0,2026-12-26T19:30:45.345Z,0"]))
        self.assertIn("9 rows, 2 level changes", self.bpctl("simulate", record).stdout)

    def test_a_folder_is_read_in_the_order_of_its_names(self):
        folder = self.wine.folder / "many"
        folder.mkdir()
        self.assertIn("has no files named", self.bpctl("simulate", folder).stderr)
        numbers = [n * 37 % 100 for n in range(100)]
        for number in numbers:
            (folder / f"trace-{number:08}.csv").write_text(f"Time,Override\nfile{number},{number % 2}\n")
        self.assertEqual(list(map(int, re.findall(r" file(\d+) ", self.bpctl("simulate", folder).stdout))),
                         sorted(numbers))

    def test_a_record_names_a_file_with_lines_and_no_header(self):
        folder = shutil.copytree(ROOT / "tests/fixtures/traces-1.0.0", self.wine.folder / "headless")
        episodes = self.bpctl("history", folder, "--csv").stdout
        file = folder / "trace-00000099.csv"
        for cut_short in (b"", b"Time,Datab", b"\r\n# a comment\r\nTi", bytes(100)):
            file.write_bytes(cut_short)
            done = self.bpctl("history", folder, "--csv")
            self.assertEqual((done.returncode, done.stderr), (0, ""), cut_short)
        file.write_bytes(b"2026-01-01T00:00:00Z,1,2\r\n")
        done = self.bpctl("history", folder, "--csv")
        self.assertIn("trace-00000099.csv: no header", done.stderr)
        self.assertEqual((done.returncode, done.stdout), (1, episodes))

    def test_a_config_in_any_encoding(self):
        for declared, codec, path in (
                ("utf-8", "utf-8-sig", "D:\\郵件"), ("utf-16", "utf-16", "D:\\郵件"),
                ("utf-16", "utf-16-be", "D:\\郵件"), ("utf-8", "utf-16", "D:\\郵件"),
                ("utf-16", "utf-8", "D:\\郵件"), ("windows-1252", "cp1252", "D:\\Données€"),
                ("big5", "cp950", "D:\\成功佇列"), ("Shift_JIS", "cp932", "D:\\メール表")):
            with self.subTest(declared=declared, codec=codec):
                text = (f'<?xml version="1.0" encoding="{declared}"?>\n'
                        + config_text({" queueDATABASEpath ": f" {path} "})).replace("\n", "\r\n")
                done = self.bpctl("config", self.file("a.config", text.encode(codec)), "--json")
                self.assertEqual(json.loads(done.stdout)["settings"].get("QueueDatabasePath"), path)

    def test_config_reports(self):
        good = self.file("a.config", config_text({"DatabaseCheckPointDepthMax": "1 gb"}))
        self.assertRegex(self.bpctl("config", good).stdout, r"DepthMax = 1 gb  \(.*a.config line 3\)")
        settings = json.loads(self.bpctl("config", good, "--json").stdout)["settings"]
        self.assertEqual([settings[key] for key in (
            "DatabaseCheckPointDepthMax", "ResourceMonitoringInterval", "EnableResourceMonitoring")],
            [1 << 30, 2000, True])
        for content, cause in ((config_text({"BatchPointBatchSize": 'a"\\b'}), 'is "a"\\b"'),
                               (" " * (4 << 20) + "<configuration/>", "4 MB")):
            done = self.bpctl("config", self.file("a.config", content), "--json")
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, json.loads(done.stdout)["errors"][0])

    def test_every_example_in_the_template_is_a_valid_setting(self):
        template = (ROOT / "msi/EdgeTransport.exe.config.template").read_text()
        active = re.sub(r'<!-- (<add key="(?!BaseConfigFile).*/>) -->', r"\1", template)
        self.assertNotEqual(active, template)
        result = json.loads(self.bpctl("config", self.file("a.config", active), "--json").stdout)
        self.assertEqual((result["errors"], [warning.split(":")[0] for warning in result["warnings"]]),
                         ([], ["Watching only (EnforceDecisions is false)"]))

    def test_usage(self):
        commands = re.findall(r"^  (\w+) ", self.bpctl("--help").stdout, re.M)
        self.assertIn("simulate", commands)
        for command in commands:
            self.assertIn(f"Example:\n> bpctl {command}", self.bpctl(command, "--help").stdout)
        self.assertRegex(self.bpctl("--version").stdout, r"^bpctl \d+\.\d+\.\d+\n$")
        for words in ((), ("frob",), ("status", "--csv"), ("decide",), ("decide", "mars"),
                      ("decide", "store", "--domain"), ("report", "LogDisk", 1), ("report", "BatchPoint", -1)):
            done = self.bpctl(*words)
            self.assertEqual((done.returncode, done.stdout), (2, ""), words)
            self.assertIn("--help", done.stderr)

    def test_with_no_service_mail_is_accepted(self):
        done = self.bpctl("decide", "internet")
        self.assertEqual((done.returncode, done.stdout), (3, "accept\n"))
        self.assertIn("sc.exe start BackPressure", done.stderr)
