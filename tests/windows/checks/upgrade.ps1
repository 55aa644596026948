# An upgrade from release 1.0.0 keeps what the admin chose.
if (-not $UpgradeFrom) { return Write-Result SKIP 'the upgrade, which needs -UpgradeFrom' }
Install-Product -Package $UpgradeFrom
$oldVersion = Ask status version
$config = "$folder\EdgeTransport.exe.config"
Add-Content $config '<!-- Edited by the admin. -->'
$hash = (Get-FileHash $config).Hash
Invoke-Tool sc.exe config, BackPressure, 'obj=', 'NT AUTHORITY\NetworkService', 'start=', demand

Check 'the upgrade installs' '' { Invoke-Msiexec /i }
Start-Service BackPressure
Check 'the new version answers' $true { [version](Ask status version) -gt [version]$oldVersion } -Seconds 20
Check 'the config is kept' $hash { (Get-FileHash $config).Hash }
Check 'the account is kept' 'S-1-5-20' { (Get-ServiceProcess | Invoke-CimMethod -MethodName GetOwnerSid).Sid }
Check 'the start type is kept' 'Manual' { (Get-Service BackPressure).StartType }
Check 'both state files exist' 'True True' { Test-Path "$folder\state\last-good.config", "$folder\state\level.txt" } -Seconds 20
Check 'it still measures the queue' $diskSize { Ask status DatabaseDisk.size } -Seconds 20
