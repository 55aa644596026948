"""PowerShell 7 for Windows, under Wine. scripts/lib/conda.sh unpacks it."""
import json
import os
import pty
import subprocess
import threading

from .conda import conda_folder
from .wine import BUILD, windows_path

PWSH = BUILD / "tools/powershell/powershell/pwsh.exe"


def skip_without_powershell():
    conda_folder("powershell")


def _drain(terminal):
    try:
        while os.read(terminal, 65536):
            pass
    except OSError:
        pass  # How Linux says that the other end has closed.
    os.close(terminal)


def run_powershell(wine, script, timeout=200, **variables):
    """Runs the script with those variables set, and returns the list of its outputs, as JSON gives them."""
    given, source, result = (wine.folder / name for name in ("given.json", "script.ps1", "result.json"))
    given.write_text(json.dumps(variables))
    result.unlink(missing_ok=True)
    source.write_text(f"""$ErrorActionPreference = 'Stop'
        (Get-Content -Raw '{windows_path(given)}' | ConvertFrom-Json -AsHashtable -DateKind String).GetEnumerator().ForEach{{
            Set-Variable $_.Key $_.Value }}
        $PSStyle.OutputRendering = 'PlainText'
        $outcome = try {{ @{{ output = @(& {{ {script} }}) }} }} catch {{ @{{ error = "$_ $($_.ScriptStackTrace)" }} }}
        ConvertTo-Json $outcome -Depth 6 -EnumsAsStrings | Set-Content '{windows_path(result)}'""")
    # Under Wine it does nothing without a terminal, and cannot load its own assemblies while mscoree is off.
    ours, theirs = pty.openpty()
    threading.Thread(target=_drain, args=(ours,), daemon=True).start()
    env = wine.env | {"WINEDLLOVERRIDES": "mshtml=;winedbg.exe=d", "POWERSHELL_TELEMETRY_OPTOUT": "1",
                      "POWERSHELL_UPDATECHECK": "Off"}
    try:
        subprocess.run(["wine", PWSH, "-NoProfile", "-NonInteractive", "-File", windows_path(source)], env=env,
                       stdin=theirs, stdout=theirs, stderr=theirs, timeout=timeout, check=True)
    finally:
        os.close(theirs)
    outcome = json.loads(result.read_text())
    if "error" in outcome:
        raise AssertionError(outcome["error"])
    return outcome["output"]
