"""The flight recorder, and what history and simulate make of its record."""
import csv
import io
import os
import shutil
import socket
import time

from harness.backend import Backend, End
from harness.case import InstalledCase
from harness.postfix import free_port, gate_settings
from harness.service import ON_D, config_text, disk_thresholds
from harness.wine import MB, TEST_BIN, wait_for, windows_path

DAY = 86400


def rows_in(folder):
    return [row for file in sorted(folder.glob("trace-*.csv"))
            for row in csv.DictReader(file.read_text().splitlines()) if None not in row.values()]


def table(done):
    done.check_returncode()
    return list(csv.DictReader(io.StringIO(done.stdout)))


class RecorderTest(InstalledCase):
    def test_replay_gives_the_decisions_that_were_made(self):
        disk = self.volume()
        disk.fill(79)
        service = self.installed(ON_D | {"ResourceMonitoringInterval": "00:00:00.500",
                                         "VersionBucketsHistoryDepth": 2})
        traces = service.folder / "state/traces"
        watcher = self.connect(service)
        seen = [watcher.ask("watch")]

        def until(name, value):
            while seen[-1][name] != value:
                seen.append(watcher.receive())

        # Until an early reading, not an interval, has raised the level.
        for _ in range(10):
            disk.fill(81)
            until("level", "Medium")
            disk.fill(69)
            until("level", "Normal")
            disk.fill(79)
            service.until("DatabaseDisk.value", 79)
            if any(row["Kind"] == "early" for row in rows_in(traces)):
                break
        service.report(250)
        until("store.action", "reject")
        service.reconfigure()
        service.ask("override seconds=1")
        until("store.action", "accept")
        until("store.action", "reject")
        service.report(0)
        until("level", "Normal")
        until("internet.action", "accept")
        service.stop()

        def changes(states):
            return [state for state, before in zip(states, [None, *states]) if state != before]

        sources = ("internet", "exchange", "pickup", "replay", "store")
        made = [(s["level"], *(f"{s[f'{source}.action']}:{s[f'{source}.delay_ms']}".removesuffix(":0")
                               for source in sources)) for s in seen]
        replayed = table(service.bpctl("simulate", windows_path(traces), "--csv"))
        self.assertEqual(changes([(row["level"], *map(row.get, sources)) for row in replayed]), changes(made))
        self.assertEqual([int(n) for row in replayed for n in row["events"].split()],
                         [event.id for event in self.events()])
        self.assertEqual({row["Kind"] for row in rows_in(traces)},
                         {"start", "interval", "early", "reload", "override"})

    def test_history_and_a_comparison_of_configs(self):
        disk = self.volume()
        service = self.installed(ON_D).connected()
        for percent, level in ((95, "High"), (0, "Normal"), (85, "Medium")):
            disk.fill(percent)
            service.until("level", level)
            time.sleep(0.5)
        episodes = table(service.bpctl("history", "--since", "6h", "--csv"))
        self.assertEqual([(e["peak"], e["resources"], e["ongoing"]) for e in episodes],
                         [("High", "DatabaseDisk LogDisk", "false"), ("Medium", "DatabaseDisk LogDisk", "true")])
        self.assertGreaterEqual(int(episodes[0]["refused_ms"]), 400)
        service.stop()
        self.assertRegex(service.bpctl("history").stdout, r"\nLevel +[_M]*H+[_M]*M\nDatabaseDisk .*#.* to 95%\n")
        self.assertEqual(service.bpctl("history", "--since", "6").returncode, 2)
        lenient = self.file("new.config", config_text(service.settings | disk_thresholds(97, 98, 99)))
        self.assertRegex(service.bpctl("simulate", windows_path(service.folder / "state/traces"), "--config",
                                       windows_path(lenient), "--against", windows_path(service.config)).stdout,
                         r"level changes +[3-5] +0 +-[3-5]\n")

    def test_overrides_and_changes_of_config_are_noted(self):
        disk = self.volume()
        disk.fill(92)
        service = self.installed(ON_D)
        traces = service.folder / "state/traces"
        service.reconfigure(VersionBucketsHighThreshold=300)
        service.json("override", "--for", "1h", "--until-free", "5MB", "--reason", '=1+1, "soon"')
        disk.leave_free(5 * MB)
        wait_for(lambda: any("ended" in row["Note"] for row in rows_in(traces)), "the floor")
        service.stop()
        changed, began, ended = [(row["Kind"], row["Override"], row["Note"]) for row in rows_in(traces) if row["Note"]]
        self.assertEqual(changed, ("reload", "0", "VersionBucketsHighThreshold from 200 to 300"))
        self.assertRegex(" ".join(began), r'^override 1 Override by .+ for 1 h.*: =1\+1, "soon"$')
        self.assertEqual(ended, ("override", "0", "Override ended: DatabaseDisk is down to 5 MB free"))
        self.assertEqual(service.bpctl("history").stderr, "")

    def test_each_refused_message_is_in_one_row(self):
        disk, backend, port = self.volume(), Backend(0), free_port()
        self.addCleanup(backend.close)
        disk.fill(95)
        service = self.console(ON_D | gate_settings(port, backend.port), state=r"D:\state")
        service.until("store.action", "reject")
        client = End(socket.create_connection(("127.0.0.1", port)))
        self.addCleanup(client.close)
        client.input.readline()
        client.socket.sendall(b"EHLO a\r\n")
        backend.sender()[0].socket.sendall(b"250 mx\r\n")
        client.input.readline()
        for _ in range(3):
            client.socket.sendall(b"MAIL FROM:<a@example.org>\r\n")
            self.assertRegex(client.input.readline(), b"^452 ")
        service.reconfigure()
        service.reconfigure()
        service.stop()
        rows = rows_in(disk.path / "state/traces")
        self.assertEqual([sum(int(row[name]) for row in rows) for name in ("RefusedMessages", "DelayedMessages")],
                         [3, 0])

    def test_history_counts_no_refusal_while_nothing_was_enforced(self):
        traces = self.volume().path / "state/traces"
        service = self.console({"EnforceDecisions": "false", "VersionBucketsHistoryDepth": 2}, state=r"D:\state")
        service.report(250)
        wait_for(lambda: sum(row["Refusing"] == "High" for row in rows_in(traces)) > 2, "rows at High")
        service.stop()
        [episode] = table(self.bpctl("history", r"D:\state\traces", "--csv"))
        self.assertEqual((episode["peak"], episode["refused_ms"], episode["delayed_ms"]), ("High", "0", "0"))
        self.assertEqual(episode["unenforced_ms"], episode["lasted_ms"])
        self.assertIn("would have been refused", self.bpctl("history", r"D:\state\traces").stdout)

    def test_an_event_marks_where_a_delay_turns_into_refusal(self):
        service = self.console({"VersionBucketsHistoryDepth": 2})
        service.report(250)
        service.until_output("Inbound mail submission from Hub Transport servers")
        service.until_output("50016 Warning: Sources whose mail is now to be refused: "
                             "internet, exchange, pickup, replay, store. Until now: none.")
        self.assertEqual(service.event_ids().count(50016), 1)

    def test_its_own_volume_fills(self):
        disk = self.volume(megabytes=10)
        service = self.console(ON_D, state=r"D:\state")
        traces = disk.path / "state/traces"
        wait_for(lambda: rows_in(traces), "a row")
        disk.fill(100)
        service.until("store.action", "reject")
        service.until_output("Readings cannot be recorded")
        self.assertIn(15006, service.event_ids())
        disk.fill(0)
        service.until("level", "Normal")
        service.until_output("50010")
        service.stop()
        rows = rows_in(traces)
        self.assertEqual([row["level"] for row in table(self.bpctl(
            "simulate", r"D:\state\traces", "--csv", "--config", windows_path(service.config)))],
                         [row["Level"] for row in rows])
        self.assertEqual((rows[-1]["Level"], "High" in {row["Level"] for row in rows}), ("Normal", True))

    def test_recording_goes_on_after_its_folder_is_deleted_or_moved(self):
        traces = self.volume().path / "state/traces"
        self.console(state=r"D:\state")
        for remove in (shutil.rmtree, lambda folder: folder.rename(folder.with_name("aside"))):
            wait_for(lambda: len(rows_in(traces)) > 2, "rows")
            remove(traces)
        wait_for(lambda: len(rows_in(traces)) > 2, "rows in a new file")

    def test_a_row_cut_by_a_kill_costs_only_itself(self):
        traces = self.volume().path / "state/traces"
        service = self.console(state=r"D:\state")
        wait_for(lambda: len(rows_in(traces)) > 3, "rows")
        service.kill()
        [first] = traces.iterdir()
        os.truncate(first, first.stat().st_size - 30)
        service.start().stop()
        self.assertEqual(len(table(self.bpctl("simulate", r"D:\state\traces", "--csv"))), len(rows_in(traces)))
        self.assertEqual([row["Kind"] for row in rows_in(traces)].count("start"), 2)

    def test_the_record_is_bounded_and_can_be_turned_off(self):
        traces = self.volume().path / "state/traces"
        traces.mkdir(parents=True)
        (traces / "mine.csv").touch()

        def numbers_after_a_run(**settings):
            self.console(settings, state=r"D:\state").stop()
            return sorted(int(file.stem[6:]) for file in traces.glob("trace-*"))

        def add(number, size, age):
            file = traces / f"trace-{number:08}.csv"
            file.write_bytes(bytes(size))
            os.utime(file, (time.time() - age,) * 2)

        self.assertEqual(numbers_after_a_run(RecordTraces="false"), [])
        add(1, 10, 7.1 * DAY)
        add(2, 10, 6.9 * DAY)
        self.assertEqual(numbers_after_a_run(), [2, 3])
        for number in range(4, 24):
            add(number, 4 * MB, 0)
        self.assertEqual(numbers_after_a_run(), list(range(7, 25)))
        self.assertTrue((traces / "mine.csv").exists())

    def test_an_old_trace_that_is_being_read_is_waited_for(self):
        traces = self.volume().path / "state/traces"
        traces.mkdir(parents=True)
        for number in range(1, 19):
            (traces / f"trace-{number:08}.csv").write_bytes(bytes(4 * MB))

        def numbers():
            return sorted(int(file.stem[6:]) for file in traces.glob("trace-*"))

        def lock(number):
            return self.wine.hold(TEST_BIN / "winapi.exe", "lock", rf"D:\state\traces\trace-{number:08}.csv")

        with lock(1):
            service = self.console(state=r"D:\state")
            time.sleep(0.5)
        self.assert_becomes(numbers, list(range(2, 20)))
        service.stop()
        with lock(2):  # one that stays open must not let the record outgrow its bound
            self.console(state=r"D:\state")
            self.assert_becomes(numbers, [2, *range(4, 21)])
