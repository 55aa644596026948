# bpctl setup with the real 32-bit view of the registry, real volumes and the service's own rights.
# A key and an ini file stand in for hMailServer.
Install-Product
New-HMailServer
$first = (Invoke-Bpctl 'setup --json').Output | ConvertFrom-Json
Check 'it finds the server, and the service reloads' 'hMailServer reloaded' { $first.server, $first.outcome }
Check "it keeps the installer's queue path" "$drive\Queue" { $first.kept.QueueDatabasePath }
Check 'the service can count the spool' 0 { Ask status SubmissionQueue.value } -Seconds 20
Check 'a second run changes nothing' 'unchanged' { ((Invoke-Bpctl 'setup --json').Output | ConvertFrom-Json).outcome }
