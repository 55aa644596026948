# The HTTP routes on HTTP.sys, under the service's own account.
# Gives the reply's status code and body.
function Invoke-Http([int]$Port, [string]$Request, [string]$Headers = "Host: 127.0.0.1:$Port`r`n") {
    $stream = Connect-Port $Port
    try {
        Send-Text $stream "$Request HTTP/1.0`r`n$Headers`r`n"
        $reader = [IO.StreamReader]::new($stream)
        $code, $body = $reader.ReadLine().Split(' ')[1], [char[]]::new(0)
        while ($line = $reader.ReadLine()) { if ($line -match '^Content-Length: (\d+)') { $body = [char[]]::new([int]$Matches[1]) } }
        if ($Request -like 'HEAD *') {
            # Content-Length is then that of a body which must not come.
            $stream.ReadTimeout = 1000
            $body = try { $reader.ReadLine() } catch [IO.IOException] { }
        } elseif ($body.Length) { $null = $reader.ReadBlock($body, 0, $body.Length) }
        "$code $(-join $body)".Trim()
    } finally { $stream.Dispose() }
}

Install-Product @{ HttpListen = '127.0.0.1:15004' }
Check 'the reservation lets the service answer' '200 accept' { Invoke-Http 15004 'GET /decide?ip=198.51.100.7' } -Seconds 10
Check 'OPTIONS needs no Host' '200 ok' { Invoke-Http 15004 'OPTIONS /health' '' }
Check 'HEAD has no body' '200' { Invoke-Http 15004 'HEAD /health' }
Check 'odd escapes are decided' '200 accept' { Invoke-Http 15004 'GET /decide?from=%zz%00%ff%' }
Check 'a long query is decided' '200 accept' { Invoke-Http 15004 "GET /decide?from=$('a' * 8000)" }
Check 'IPv6 loopback is served' 200 { (Invoke-WebRequest -UseBasicParsing 'http://[::1]:15004/health').StatusCode }
Check 'a foreign Host is refused' 403 { (Invoke-Http 15004 'GET /status' "Host: rebound.example:15004`r`n").Split(' ')[0] }
Set-DiskUse 95
Check 'it refuses on a full disk' '200 reject 452 4.3.1 Insufficient system resources' { Invoke-Http 15004 'GET /decide' } -Seconds 20
Check 'health fails on a full disk' '503 all mail is refused' { Invoke-Http 15004 'OPTIONS /health' } -Seconds 20

$port = Get-FreePort
Set-Config @{ HttpListen = "127.0.0.1:$port" }
Check 'another port is denied, and status gives the command' True { (Invoke-Bpctl status).Output.Contains("netsh http add urlacl url=http://+:$port/") } -Seconds 10
Invoke-Tool netsh.exe 'http', 'add', 'urlacl', "url=http://+:$port/", 'user=NT SERVICE\BackPressure'
Add-Undo { param($Url) Invoke-Tool netsh.exe 'http', 'delete', 'urlacl', "url=$Url" } "http://+:$port/"
Check 'after that command it listens without a restart' '503 all mail is refused' { Invoke-Http $port 'GET /health' } -Seconds 10
