# What an uninstall leaves.
Install-Product
Check 'the package uninstalls' '' { Invoke-Msiexec /x }
Check 'the service, the event sources and the key are gone' '' { $productKeys | Where-Object { Test-Path $_ } } -Seconds 20
Check 'the folder is off the PATH' $false { Test-OnPath }
Check 'only the config and the records remain' 'EdgeTransport.exe.config' {
    (Get-ChildItem $folder -Recurse -File | Where-Object { $_.Directory.Name -notin 'traces', 'keeper' -and $_.Name -ne 'journal.log' }).Name
}
