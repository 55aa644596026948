# A log that Performance Monitor really wrote. Its counter names are those of an English Windows.
if ([Globalization.CultureInfo]::InstalledUICulture.TwoLetterISOLanguageName -ne 'en') { return Write-Result SKIP 'logman, on a Windows that is not English' }
Install-Product
$counters = 'Free Megabytes', '% Free Space' | ForEach-Object { "\LogicalDisk($env:SystemDrive)\$_" }
$null = Invoke-Tool logman.exe ('create', 'counter', $runName, '-f', 'csv', '-si', '1', '--v', '-o', "$work\perf.csv", '-c' + $counters)
Add-Undo { Invoke-Tool logman.exe delete, $runName }
$null = Invoke-Tool logman.exe start, $runName
$rows = { @((Invoke-Bpctl "simulate `"$work\perf.csv`" --csv").Output -split "`n").Count -gt 2 }
try { Check 'it is read while it is being written' $true $rows -Seconds 60 } finally { $null = Invoke-Tool logman.exe stop, $runName }
Check 'and once it is closed' $true $rows -Seconds 10
Copy-Item "$work\perf.csv" $evidence
