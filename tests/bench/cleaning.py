"""Making room, beside a nightly purge, a bare delete loop and PowerShell."""

import os
import random
import statistics
import subprocess
import time
from contextlib import ExitStack, closing

from latency import guarding, our_times
from rig import DEFAULT_INTERVAL, service, sink, verdict

from harness.cleaning import DAY, IIS_FOLDER, Cleaner, install_iis, put
from harness.postfix import connect, free_port, gate_settings
from harness.powershell import run_powershell
from harness.service import ON_D, Installed
from harness.wine import MB, TEST_BIN, Volume, wait_for, windows_path

KEEP, AT_LEAST = 14, 3
RULE = {"Clean.IisLogs.Keep": f"{KEEP}d", "Clean.IisLogs.KeepAtLeast": f"{AT_LEAST}d"}


def _volume(stack, wine, letter, megabytes):
    volume = stack.enter_context(closing(Volume(wine, letter, megabytes)))
    subprocess.run(["mount", "-o", "remount,nr_inodes=300000", volume.path], check=True)
    return volume


def _installed(stack, wine, settings):
    install_iis(wine)
    ours = Installed(wine)
    if ours.msiexec("/i", "START_SERVICE=0") != 0:
        raise RuntimeError("the package did not install")
    ours.write_config(**ON_D | RULE | settings)
    stack.callback(ours.stop)
    return ours.start()


def _pass(wine):
    wine.run("sc", "start", "BackPressureKeeper")
    wait_for(lambda: "bpkeeper" not in wine.run("tasklist").stdout, "the pass")


def _put_many(folder, count, days):
    for number in range(count):
        put(folder / f"u_ex{number:06}.log", 100, days)
    put(folder / "u_ex_today.log")


def _older_than(folder, days):
    return [file for file in folder.iterdir() if file.stat().st_mtime < time.time() - days * DAY]


def _timed(job, *words, **options):
    began = time.monotonic()
    job(*words, **options)
    return time.monotonic() - began


def _wait_for_reading(ours, volume):
    wait_for(lambda: ours.ask("status")["LogDisk.free"] == str(volume.free()), "a reading")


def month(wine):
    """Two like volumes get the same logs. A step is two hours, and each midnight every file is made a day older."""
    dice, quick = (
        random.Random(17),
        {"ResourceMonitoringInterval": "00:00:00.050", "ForecastWarningInterval": "00:00:00"},
    )
    with ExitStack() as stack:
        volumes = [_volume(stack, wine, letter, 200) for letter in "DE"]
        kept, purged = (volume.path / IIS_FOLDER for volume in volumes)
        services = (
            _installed(stack, wine, quick),
            stack.enter_context(service(wine, ON_D | quick | {"QueueDatabasePath": r"E:\Queue"})),
        )
        refused, needless = [0, 0], 0
        for day in range(30):
            rate = dice.uniform(6, 10) * (4 if day in (9, 16, 17, 24) else 1)
            for step in range(12):
                for index, (volume, folder) in enumerate(zip(volumes, (kept, purged), strict=True)):
                    put(folder / f"u_ex{day:02}{step:02}.log", min(int(rate * MB / 12), volume.free()))
                    _wait_for_reading(services[index], volume)
                    is_refused = services[index].ask("decide source=internet")["action"] == "reject"
                    refused[index] += 2 * is_refused
                    needless += 2 * (index == 0 and is_refused and bool(_older_than(kept, AT_LEAST)))
                # Two real hours would be ample for the pass that the service has started.
                until = time.monotonic() + 3
                while volumes[0].free() < 60 * MB and _older_than(kept, AT_LEAST) and time.monotonic() < until:
                    time.sleep(0.05)
            for file in (*kept.iterdir(), *purged.iterdir()):
                os.utime(file, (file.stat().st_mtime - DAY,) * 2)
            for file in _older_than(purged, KEEP):
                file.unlink()
            _pass(wine)
    print(
        f"a month of logs: mail refused for {refused[0]} h, {needless} h of that with files that could go; "
        f"under a nightly purge {refused[1]} h: {verdict(needless == 0)}"
    )


def rescue(wine):
    with ExitStack() as stack:
        disk = _volume(stack, wine, "D", 1000)
        logs = disk.path / IIS_FOLDER
        ours, pairs = _installed(stack, wine, DEFAULT_INTERVAL | {"ForecastWarningInterval": "00:00:00"}), []
        for _ in range(5):
            _put_many(logs, 10_000, 10)
            bare = _timed(wine.run, TEST_BIN / "bare_walk.exe", "D:\\" + IIS_FOLDER, "delete")
            _put_many(logs, 9_999, 10)
            # The youngest goes last, and only then is there room.
            put(logs / "u_ex_large.log", 300 * MB, 5)
            disk.fill(85)
            ours.until("level", "Medium")
            pairs.append((_timed(ours.until, "level", "Normal", 90), bare))
            if len(list(logs.iterdir())) != 1:
                raise RuntimeError("the level fell before all had gone")
            disk.fill(0)
            time.sleep(3)
    a, b = map(statistics.median, zip(*pairs, strict=True))
    print(
        f"from Medium to Normal with 10,000 files: {a:.2f} s, a bare delete loop {b:.2f} s: {verdict(a <= 1.5 * b + 2)}"
    )


def _gate_times(port, end):
    times = []
    with connect(port) as client:
        while time.monotonic() < end:
            times.append(1000 * _timed(client.mail, "a@mx.test"))
            client.rset()
    return times


def clean(wine):
    with ExitStack() as stack:
        port = free_port()
        gate = gate_settings(port, stack.enter_context(sink()))
        disks, ours = stack.enter_context(guarding(wine, [100], 10, gate))
        logs = _volume(stack, wine, "D", 1000).path / IIS_FOLDER
        install_iis(wine)
        cleaner = Cleaner(wine, wine.prefix / "drive_c/cleaner", RULE | {"TakeCensus": "false"})
        _put_many(logs, 100_000, 30)
        a = _timed(cleaner.clean, "--yes")
        if len(list(logs.iterdir())) != 1:
            raise RuntimeError("clean left files")
        _put_many(logs, 100_000, 30)
        # PowerShell does not see a drive that was added after Wine started.
        b = run_powershell(
            wine,
            "(Measure-Command { Get-ChildItem $logs -Filter *.log | "
            "Where-Object LastWriteTime -lt (Get-Date).AddDays(-14) | Remove-Item }).TotalSeconds",
            timeout=900,
            logs=windows_path(logs),
        )[0]
        print(f"100,000 files: {a:.1f} s, PowerShell {b:.1f} s, {b / a:.1f} times as fast: {verdict(b >= 5 * a)}")

        for name, measure in (
            ("refusing after a fill", lambda: our_times(ours, disks, random.Random(1), time.monotonic() + 4)),
            ("the gate's reply to MAIL", lambda: _gate_times(port, time.monotonic() + 4)),
        ):
            _put_many(logs, 200_000, 30)
            alone = statistics.median(measure())
            with wine.start(cleaner.folder / "bpkeeper.exe", "--console") as keeper:
                wait_for(lambda: not (logs / "u_ex000000.log").exists(), "the first file to go", 60)
                during = statistics.median(measure())
                if keeper.poll() is not None:
                    raise RuntimeError("the pass ended early")
                keeper.stdout.read()
            print(f"{name}: {during:.2f} ms during a pass, {alone:.2f} ms alone: {verdict(during <= 1.25 * alone)}")
