# Cleaning on NTFS: a log that is held open, and a junction that is swapped in during a pass.
Install-Product
$logs, $precious = "$drive\Logs", "$drive\Precious"
Add-Undo { Invoke-Tool cmd.exe /c, rmdir, /s, /q, $args[0], $args[1] } $logs, $precious
foreach ($place in $logs, $precious) {
    $null = [IO.Directory]::CreateDirectory($place)
    Set-AccessList $place 'D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)'
}
function New-OldLog([string]$Path, [int]$Days) {
    $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($Path))
    [IO.File]::WriteAllText($Path, 'x')
    [IO.File]::SetCreationTime($Path, (Get-Date).AddDays(-$Days))
    [IO.File]::SetLastWriteTime($Path, (Get-Date).AddDays(-$Days))
}
Set-Config @{ 'Clean.Test.Path' = $logs; 'Clean.Test.Pattern' = '*.log' }

foreach ($name in 'held', 'old', 'restored') { New-OldLog "$logs\$name.log" 40 }
[IO.File]::SetCreationTime("$logs\restored.log", (Get-Date).AddHours(-1))
New-OldLog "$logs\today.log" 0
$held = [IO.File]::Open("$logs\held.log", 'Append', 'Write', 'ReadWrite, Delete')
try { $null = Invoke-Bpctl 'clean --only Test --yes' } finally { $held.Dispose() }
Check 'a log that is open stays, and so does one restored today' 'held.log restored.log today.log' {
    (Get-ChildItem $logs).Name | Sort-Object
}

# The oldest go first, so "late" is reached long after it was listed.
foreach ($number in 1..20000) { New-OldLog "$logs\many\$number.log" $(if ($number -eq 1) { 90 } else { 60 }) }
foreach ($place in "$logs\late", $precious) { New-OldLog "$place\a.log" 30; New-OldLog "$place\today.log" 0 }
$pass = Start-Process "$folder\bpctl.exe" 'clean --only Test --yes' -PassThru -WindowStyle Hidden
while ([IO.File]::Exists("$logs\many\1.log") -and -not $pass.HasExited) { Start-Sleep -Milliseconds 1 }
[IO.Directory]::Move("$logs\late", "$logs\was-late")
$null = Invoke-Tool cmd.exe /c, mklink, /J, "$logs\late", $precious
Check 'the junction is in place while the pass is under way' $false { $pass.HasExited }
$pass.WaitForExit()
Check 'the file behind the junction stays' $true { Test-Path "$precious\a.log" }
