"""Many servers: one policy file, and one dashboard."""

import json
import time
import urllib.parse
from contextlib import closing

from harness.cleaning import IIS_FOLDER, install_iis, put_logs
from harness.http_driver import kept_awake
from harness.postfix import free_port
from harness.programs import fetch_json, serving
from harness.service import ON_D, Console, config_text
from harness.wine import BUILD, MB, ROOT, Volume, Wine, wait_for, windows_path
from test_installer import LATER, InstallerCase

DASHBOARD = ROOT / "service/connect/grafana/backpressure.json"


class PolicyTest(InstallerCase):
    def policy(self, **settings):
        return "POLICY=" + windows_path(self.file("fleet.config", config_text(settings)))

    def test_a_policy_lies_beneath_the_servers_own_settings_and_outlasts_an_upgrade(self):
        service = self.product()
        policy = self.policy(AlertLabel="Acme", QueueDatabasePath="Q:\\Nowhere", BatchPointHighThreshold=4321)
        self.assertEqual(service.msiexec("/i", policy, "QUEUE_PATH=C:\\windows"), 0)
        service.bpctl("set", "AlertLabel", "Acme East").check_returncode()

        def settings():
            found = service.json("config")["settings"]
            return found["AlertLabel"], found["QueueDatabasePath"], found["BatchPointHighThreshold"]

        self.assertEqual(settings(), ("Acme East", "C:\\windows", 4321))
        self.assertEqual(service.msiexec("/i", self.policy(BatchPointHighThreshold=5432), package=LATER), 0)
        self.addCleanup(service.msiexec, "/x", package=LATER)
        self.assertEqual(settings(), ("Acme East", "C:\\windows", 5432))
        self.assertEqual(service.ask("status")["BatchPoint.high"], "5432")

    def test_a_policy_with_an_error_installs_nothing(self):
        service = self.product()
        code, log = self.logged(service, self.policy(EnforceDecisions="perhaps"))
        self.assertNotEqual(code, 0)
        self.assertRegex(log, r"Check POLICY.*perhaps")
        self.assertIsNone(service.state())


class DashboardTest(InstallerCase):
    def query(self, expression):
        text = urllib.parse.quote(expression.replace("$job", "backpressure").replace("$__range", "1h"))
        rows = fetch_json(self.port, f"/api/v1/query?query={text}")["data"]["result"]
        return {self.names[row["metric"]["instance"]]: float(row["value"][1]) for row in rows}

    def test_each_query_against_a_real_prometheus_with_one_server_stopped(self):
        # Wine gives every HTTP request to one service, so each has a Wine of its own.
        other, third = (self.enterContext(closing(Wine())) for _ in range(2))
        calm_disk, full_disk = self.volume(), self.enterContext(closing(Volume(other, "D", 100)))
        full_disk.fill(95)
        ports = {name: free_port() for name in ("calm", "full", "silent")}
        self.names = {f"127.0.0.1:{port}": name for name, port in ports.items()}
        install_iis(self.wine)
        put_logs(calm_disk.path / IIS_FOLDER, range(28, 33), MB)
        calm = self.product()
        self.assertEqual(calm.msiexec("/i"), 0)
        calm.reconfigure(**ON_D, HttpListen=f"127.0.0.1:{ports['calm']}", **{"Clean.IisLogs.Keep": "30d"})
        self.wine.run("sc", "start", "BackPressureKeeper")
        calm.connected().until("keeper.freed", 3 * MB, 90)
        full = Console(other, ON_D | {"HttpListen": f"127.0.0.1:{ports['full']}"}).start()
        silent = Console(third, {"HttpListen": f"127.0.0.1:{ports['silent']}"}).start()
        self.addCleanup(full.kill)
        self.addCleanup(silent.kill)
        for service, port in zip((calm, full, silent), ports.values(), strict=False):
            service.until("http.listening", "true")
            self.enterContext(kept_awake(port))
        self.port = free_port()
        config = self.file(
            "prometheus.yml",
            json.dumps(
                {
                    "scrape_configs": [
                        {
                            "job_name": "backpressure",
                            "scrape_interval": "1s",
                            "static_configs": [{"targets": list(self.names)}],
                        }
                    ]
                }
            ),
        )
        self.enterContext(
            serving(
                self.port,
                BUILD / "tools/usr/bin/prometheus",
                f"--config.file={config}",
                f"--storage.tsdb.path={self.wine.folder / 'tsdb'}",
                f"--web.listen-address=127.0.0.1:{self.port}",
            )
        )

        def is_scraped():
            try:
                return len(self.query("count_over_time(backpressure_up[1m]) > 1")) == 3
            except OSError:
                return False

        wait_for(is_scraped, "three servers", 60)
        silent.stop()
        panels = json.loads(DASHBOARD.read_text())["panels"]
        names = panels[0]["transformations"][1]["options"]["renameByName"]
        columns = {names[f"Value #{it['refId']}"]: it["expr"] for it in panels[0]["targets"]}
        self.assert_becomes(
            lambda: list(self.query(columns["State"]).items()), [("silent", 4), ("full", 3), ("calm", 0)]
        )
        full.connected()
        self.assert_becomes(lambda: self.query(columns["Mail"]), {"calm": 0, "full": 2})
        self.assertEqual(self.query(columns["Least free"])["full"], 5 * MB)
        self.assertEqual(self.query(columns["Freed so far"]), {"calm": 3 * MB})
        self.assertEqual(self.query(columns["Refused"])["calm"], 0)
        self.assertLessEqual({it["expr"] for panel in panels for it in panel["targets"]}, set(columns.values()))
        step = iter(range(1000))
        wait_for(
            lambda: (
                calm_disk.leave_free(90 * MB - next(step) * MB // 10)
                or time.sleep(0.1)
                or "calm" in self.query(columns["Time to Medium"])
            ),
            "a forecast",
            60,
        )
