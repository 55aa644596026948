# Replacing the config, and deleting the traces, while the service has them in use.
Install-Product
$config = "$folder\EdgeTransport.exe.config"
Set-AccessList $config "D:P(A;;FA;;;SY)(A;;FA;;;BA)(A;;FR;;;$(Get-ServiceSid))"
$before = (Get-Acl $config).GetSecurityDescriptorSddlForm('Access') -replace '^D:\w*'
Check 'twenty changes in a row are written' 0 { 1..20 | ForEach-Object { (Invoke-Bpctl "set BatchPointBatchSize $_").ExitCode } | Sort-Object -Unique }
Check "they keep the config's access list" $before { (Get-Acl $config).GetSecurityDescriptorSddlForm('Access') -replace '^D:\w*' }
Check 'the traces can be deleted' '' { Remove-Item "$folder\state\traces\*" }
Check 'and recording goes on' $true { @(Get-ChildItem "$folder\state\traces" | Where-Object { Get-Content $_.FullName }).Count -gt 0 } -Seconds 20
