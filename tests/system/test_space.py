"""bpctl space, on real volumes."""
import json
import os
import pty
import subprocess
import time
from contextlib import suppress

from harness.case import WineCase
from harness.service import ON_D
from harness.wine import BIN, MB, windows_path


def put(path, size, hours_old=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(size))
    os.utime(path, (time.time() - 3600 * hours_old,) * 2)


def nest(folder, name, depth):
    """Puts a file of 1 MB that deep, one step at a time, since no path could name it."""
    here = os.open(folder, os.O_RDONLY)
    for _ in range(depth):
        os.mkdir(name, dir_fd=here)
        above, here = here, os.open(name, os.O_RDONLY, dir_fd=here)
        os.close(above)
    with open(os.open("file", os.O_CREAT | os.O_WRONLY, dir_fd=here), "wb") as file:
        file.write(bytes(MB))
    os.close(here)


def rows(story):
    return [(row["path"], row["bytes"] // MB) for row in story]


class SpaceTest(WineCase):
    def space(self, *words):
        done = self.bpctl("space", *words, "--json")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def test_it_tells_what_grew_from_what_is_large_and_changes_nothing(self):
        disk = self.volume().path
        put(disk / "inetpub/logs/LogFiles/W3SVC1/u_ex261226.log", 20 * MB, 1)
        put(disk / "DB1/Logs/E00000001C4.log", 5 * MB, 23)
        put(disk / "Archive/2019.zip", 40 * MB, 25)
        before = {path: path.stat().st_mtime_ns for path in disk.rglob("*")}
        report = self.space("D:")
        self.assertEqual((report["path"], report["files"], report["bytes"]), ("D:\\", 3, 65 * MB))
        self.assertEqual(rows(report["written"]), [(r"D:\inetpub\logs\LogFiles\W3SVC1", 20), (r"D:\DB1\Logs", 5)])
        self.assertEqual(rows(report["largest"])[0], (r"D:\Archive", 40))
        self.assertEqual([culprit["id"] for culprit in report["culprits"]], ["database_logs", "iis_logs"])
        self.assertEqual(self.space("D:\\", "--since", "2h")["written_bytes"], 20 * MB)
        for spelling in ("D:\\DB1\\", "d:/DB1", r"D:\Archive\..\DB1", r"\\?\D:\DB1"):
            self.assertEqual(self.space(spelling)["bytes"], 5 * MB, spelling)
        text = self.bpctl("space", "D:").stdout
        for words in ("the whole size of each file changed", "20 MB  D:\\inetpub", "Never delete these by hand"):
            self.assertIn(words, text)
        self.assertEqual({path: path.stat().st_mtime_ns for path in disk.rglob("*")}, before)

    def test_with_no_path_it_takes_the_volume_under_pressure_as_explain_says(self):
        queue, other = self.volume(), self.volume("E")
        queue.fill(30)
        other.fill(90)
        service = self.console(ON_D | {"Disk.Other.Path": "E:\\", "Disk.Other.Normal": "95%",
                                       "Disk.Other.Medium": "96%", "Disk.Other.High": "97%",
                                       "ForecastWarningInterval": "00:00:00"})
        self.assertIn("No disk is under pressure. E: is the fullest", service.bpctl("space").stdout)
        self.assertEqual(service.json("explain")["next_steps"], [])
        queue.fill(85)
        service.until("level", "Medium")
        report = service.json("space")
        self.assertEqual((report["path"], report["bytes"]), ("D:\\", 85 * MB))
        self.assertIn("D: is under pressure: DatabaseDisk is Medium", report["chosen"])
        self.assertEqual(service.bpctl("explain").stdout.count('run: bpctl space "D:"'), 1)

    def test_growth_is_what_was_gained_since_a_census(self):
        disk, census = self.volume().path, windows_path(self.wine.folder / "census.txt")
        put(disk / "DB1/DB1.edb", 50 * MB)
        put(disk / "Shrinks/file", 5 * MB)
        self.assertIsNone(self.space("D:", "--save", census)["grew"])
        put(disk / "DB1/DB1.edb", 51 * MB)
        put(disk / "Shrinks/file", MB)
        for number in range(5):
            put(disk / f"Restored/trace_{number}.etl", 2 * MB, 900)
        report = self.space("--against", census)
        self.assertEqual(rows(report["grew"]), [(r"D:\Restored", 10), (r"D:\DB1", 1)])
        self.assertEqual((rows(report["files_grew"]), report["grew"][0]["pattern"]),
                         ([(r"D:\DB1\DB1.edb", 1)], "trace_*.etl"))
        self.assertEqual(rows(self.space(r"D:\DB1", "--against", census)["grew"]), [(r"D:\DB1", 1)])
        self.assertIn("does not hold C:", self.bpctl("space", r"C:\users", "--against", census).stderr)
        self.assertIn("which is not a census", self.bpctl("space", "D:", "--save", r"D:\Shrinks\file").stderr)
        self.assertIn("line 1", self.bpctl("space", "--against", windows_path(self.file("x", "a,b"))).stderr)

    def test_space_is_counted_as_the_volume_counts_it(self):
        disk = self.volume().path
        put(disk / "a/file", 4 * MB)
        os.link(disk / "a/file", disk / "a/second name")
        put(disk / "a/sparse", 0)
        os.truncate(disk / "a/sparse", 900 * MB)
        put(disk / "unlinked", 7 * MB)
        with open(disk / "unlinked", "rb"):
            (disk / "unlinked").unlink()
            report = self.space("D:")
        self.assertEqual((report["bytes"], report["not_found_bytes"]), (4 * MB, 7 * MB))

    def test_the_advice_fits_the_most_specific_kind(self):
        disk = self.volume().path
        queue = [f"V15/TransportRoles/data/Queue/{name}" for name in ("mail.que", "tmp.edb", "trnres00001.jrs")]
        for number, (names, kinds, words) in enumerate((
                (queue, ["mail_queue"], ("SafetyNetHoldTime", "Move-TransportDatabase.ps1\" -QueueDatabasePath")),
                (["V15/TransportRoles/data/Temp/UnifiedContent/a"], ["unified_content"], ("Antimalware.xml",)),
                (["DB/E00000001C4.log"], ["database_logs"], ("The oldest is 9 d",)),
                (["hMailServer/Data/a.test/archive/A1/a.eml", "hMailServer/Logs/a.log"],
                 ["hmailserver_logs", "hmailserver_mailboxes"], ("the mailbox archive", "not by hand")))):
            for name in names:
                put(disk / str(number) / name, MB, 9 * 24)
            culprits = self.space(f"D:\\{number}")["culprits"]
            self.assertEqual([culprit["id"] for culprit in culprits], kinds)
            for part in words:
                self.assertIn(part, culprits[-1]["advice"])

    def test_it_follows_no_link_or_mount_point(self):
        disk = self.volume().path
        put(disk / "real/file", MB)
        (disk / "link").symlink_to("real")
        (disk / "real/loop").symlink_to("..")
        (disk / "mount").mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "none", disk / "mount"], check=True)
        put(disk / "mount/file", 2 * MB)
        report = self.space("D:")
        self.assertEqual(report["bytes"], MB)
        self.assertEqual({link["path"] for link in report["links"]}, {r"D:\link", r"D:\real\loop", r"D:\mount"})
        self.assertEqual(self.space(r"D:\mount")["bytes"], 2 * MB)

    def test_long_paths_and_deep_trees_are_read(self):
        disk = self.volume().path
        nest(disk, "n" * 200, 5)
        nest(disk, "d", 600)
        self.assertCountEqual(rows(self.space("D:")["largest"]),
                              [("D:" + ("\\" + "n" * 200) * 5, 1), ("D:" + "\\d" * 600, 1)])
        self.assertEqual(self.space("D:" + ("\\" + "n" * 200) * 3)["bytes"], MB)

    def test_it_says_what_it_could_not_read_and_counts_the_rest(self):
        disk = self.volume().path
        put(disk / "open/file", 2 * MB)
        # Wine cannot open a path that is longer than Linux allows.
        nest(disk, "n" * 200, 25)
        report = self.space("D:")
        self.assertEqual((report["bytes"], report["unread_count"]), (2 * MB, 1))
        self.assertRegex(self.bpctl("space", "D:").stdout, r"Could not be read.*\n  D:\\nnn.*\(error \d+\)")

    def test_names_stay_text(self):
        name = "Jürgen 日本 😀 %s%n \u009b2J \u202egol"
        put(self.volume().path / name / "file", MB)
        self.assertEqual(rows(self.space("D:")["largest"]), [("D:\\" + name, 1)])
        self.assertIn("D:\\Jürgen 日本 😀 %s%n ?2J ?gol\n", self.bpctl("space", "D:").stdout)

    def test_a_console_is_shown_progress(self):
        put(self.volume().path / "file", MB)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        shown = b""
        with self.wine.start(BIN / "bpctl.exe", "space", "D:", stdin=theirs, stdout=theirs, stderr=theirs):
            os.close(theirs)
            with suppress(OSError):
                while b"Largest" not in shown:
                    shown += os.read(ours, 4096)
        self.assertIn(b"Reading:", shown)

    def test_bad_input_is_named(self):
        put(self.volume().path / "file", 1)
        for words, code, message in (((r"D:\missing",), 1, r"D:\missing cannot be read"),
                                     ((r"D:\file",), 1, "is not a folder"),
                                     (("D:\\" + "x" * 3000,), 1, "(error 206)"),
                                     (("",), 2, "is empty"), (('D:\\a b" --json',), 2, "closing quote"),
                                     (("D:", "--since", "24"), 2, "--since takes"),
                                     ((), 3, "name the volume or folder")):
            done = self.bpctl("space", *words)
            self.assertEqual((done.returncode, done.stdout), (code, ""), message)
            self.assertIn(message, done.stderr)
