"""Old files, the owners' settings that say where they are, and a copy of the programs that clean."""
import csv
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from .service import ON_D, config_text
from .wine import BIN, Wine

DAY = 86400
IIS_FOLDER = "inetpub/logs/LogFiles/W3SVC1"
IIS_CONFIG = """<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <system.applicationHost>
    <sites>
      <site name="Default Web Site" id="1" />
      <siteDefaults>
        <logFile logFormat="W3C" directory="D:\\inetpub\\logs\\LogFiles" />
      </siteDefaults>
    </sites>
  </system.applicationHost>
</configuration>
"""


def put(path: Path, size: int = 1, days: float = 0, content: bytes | None = None) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(size) if content is None else content)
    os.utime(path, (time.time() - DAY * days,) * 2)
    return path


def put_logs(folder: Path, days: range, size: int = 1) -> None:
    """One for each of those ages, named by its age."""
    for age in days:
        put(folder / f"u_ex{age:03}.log", size, age + 0.5)


def ages(folder: Path) -> list[int]:
    """Of those that put_logs made and that are left."""
    return sorted(int(path.stem[4:]) for path in folder.glob("u_ex*.log"))


def files_in(root: Path) -> dict[str, bytes]:
    """Every file under the root, without following links."""
    found = {}
    for folder, folders, names in os.walk(root):
        for path in (Path(folder, name) for name in names + folders):
            if path.is_symlink():
                found[str(path.relative_to(root))] = os.readlink(os.fsencode(path))
            elif path.is_file():
                found[str(path.relative_to(root))] = path.read_bytes()
    return found


def install_iis(wine: Wine, text: str = IIS_CONFIG) -> Path:
    return put(wine.prefix / "drive_c/windows/system32/inetsrv/config/applicationHost.config", content=text.encode())


class Cleaner:
    """bpctl and the keeper in a folder of their own, beside a config."""

    def __init__(self, wine: Wine, folder: Path, settings: dict | None = None):
        self.wine, self.folder = wine, folder
        self.config = folder / "EdgeTransport.exe.config"
        folder.mkdir(exist_ok=True)
        for name in ("bpctl.exe", "bpkeeper.exe"):
            shutil.copy(BIN / name, folder)
        self.configure(settings or {})

    def configure(self, settings: dict) -> None:
        self.config.write_text(config_text(ON_D | settings))

    def bpctl(self, *words: object) -> subprocess.CompletedProcess:
        return self.wine.run(self.folder / "bpctl.exe", *words, timeout=300)

    def clean(self, *words: object) -> dict:
        return json.loads(self.bpctl("clean", *words, "--json").stdout)

    def keep(self) -> subprocess.CompletedProcess:
        """One pass of the keeper."""
        return self.wine.run(self.folder / "bpkeeper.exe", "--console", timeout=300)

    def removed(self) -> list[dict]:
        with open(self.folder / "keeper/removed.csv", encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
