"""An override's reason and its floor."""
from harness.case import InstalledCase
from harness.service import ON_D
from harness.wine import MB, wait_for


class OverrideTest(InstalledCase):
    def test_it_ends_at_its_floor_and_keeps_its_reason(self):
        disk, other = self.volume(), self.volume("E")
        disk.fill(92)
        other.fill(99)
        service = self.installed(ON_D | {"Disk.Other.Path": "E:\\", "Disk.Other.Refuses": "false"})
        too_high = service.bpctl("override", "--for", "1h", "--until-free", "9MB")
        self.assertEqual(too_high.returncode, 1)
        self.assertIn("DatabaseDisk has only 8 MB free", too_high.stderr)

        reason = 'moving <logs> & 100% "more"'
        self.assertEqual(service.json("override", "--for", "1h", "--until-free", "5MB", "--reason", reason),
                         {"remaining_ms": 3600000, "ended": False, "until_free": 5 * MB})
        override = service.json("status")["override"]
        self.assertEqual((override["reason"], override["until_free"]), (reason, 5 * MB))
        self.assertIn(reason, service.bpctl("explain").stdout)
        wait_for(lambda: any(reason in "".join(event.strings) for event in self.events(50013)), "the reason's event")
        disk.leave_free(5 * MB + 4096)
        self.assertEqual(service.until("DatabaseDisk.free", 5 * MB + 4096)["internet.action"], "accept")
        disk.leave_free(5 * MB)
        self.assertEqual(service.until("DatabaseDisk.free", 5 * MB)["internet.action"], "reject")
        self.assert_becomes(lambda: [event.strings for event in self.events(50014)],
                            [["DatabaseDisk is down to 5 MB free"]])

    def test_it_has_a_floor_unless_that_is_removed(self):
        disk = self.volume()
        disk.fill(92)
        service = self.installed(ON_D)
        self.assertRegex(service.bpctl("override", "--for", "1h").stdout, "(?s)down to 4 MB free.*--until-free 0")
        disk.leave_free(4 * MB)
        self.assertEqual(service.until("DatabaseDisk.free", 4 * MB)["store.action"], "reject")
        self.assertEqual(service.ask("override seconds=60")["until_free"], str(2 * MB))

        self.assertIn("Nothing now stops", service.bpctl("override", "--for", "1h", "--until-free", "0").stdout)
        disk.leave_free(0)
        self.assertEqual(service.until("DatabaseDisk.free", 0)["store.action"], "accept")
        self.assertIn("free some space first", service.bpctl("override", "--for", "1h").stderr)
