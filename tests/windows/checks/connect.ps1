# bpctl setup --connect with Windows' own script engines, on a stand-in for hMailServer.
Install-Product
New-HMailServer
$events = (New-Item -ItemType Directory "$work\hMailServer\Events").FullName
$handlers = [ordered]@{
    vbs = "Sub OnSMTPData(client, mail)`r`nEnd Sub`r`n"
    js  = "function OnSMTPData(client, mail) {}`r`n"
}
foreach ($language in $handlers.Keys) {
    $file = "$events\EventHandlers.$language"
    [IO.File]::WriteAllText($file, "$($handlers[$language]) ((", [Text.Encoding]::Unicode)
    $null = Invoke-Bpctl 'setup --connect --yes'
    Check "a .$language file with a syntax error is left alone" $false { [IO.File]::ReadAllText($file).Contains('BackPressure') }

    [IO.File]::WriteAllText($file, $handlers[$language], [Text.Encoding]::Unicode)
    $before = (Get-FileHash $file).Hash
    $null = Invoke-Bpctl 'setup --connect --yes'
    Check 'a sound one gets the call' $true { [IO.File]::ReadAllText($file).Contains('BackPressureCheck') }
    Check 'the 32-bit script host loads it' '' { Invoke-Tool "$env:SystemRoot\SysWOW64\cscript.exe" //nologo, $file }
    $null = Invoke-Bpctl 'setup --disconnect --yes'
    Check 'and --disconnect gives back every byte' $before { (Get-FileHash $file).Hash }
    Remove-Item -LiteralPath $file
}
