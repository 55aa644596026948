# The store of secrets, and the certificate check that guards a password. Wine accepts any certificate here.
Install-Product
$port = Get-FreePort
$certificate = New-SelfSignedCertificate -DnsName localhost -CertStoreLocation Cert:\LocalMachine\My -NotAfter (Get-Date).AddHours(1)
Add-Undo { Remove-Item "Cert:\LocalMachine\My\$($args[0])" -DeleteKey } $certificate.Thumbprint
$listener = [Net.Sockets.TcpListener]::new([Net.IPAddress]::Loopback, $port)
$listener.Start()
Add-Undo { $args[0].Stop() } $listener
$null = Invoke-Bpctl ("set AlertMailRelay localhost:$port AlertMailFrom a@example.com AlertMailTo b@example.com " +
    'AlertMailUser alerts AlertMailPassword not-a-real-one')
Check 'a user cannot read the store' 'denied' {
    Invoke-AsUser { Get-Access "$folder\EdgeTransport.exe.config.secrets" Open Read }
}

# Gives the first word that the service says inside TLS, or "nothing".
function Get-WordInTls {
    $null = Ask 'alert test=true'
    $accepting = $listener.AcceptTcpClientAsync()
    if (-not $accepting.Wait(30000)) { throw 'the service did not connect' }
    $client = $accepting.Result
    try {
        $client.ReceiveTimeout = 10000
        $stream = $client.GetStream()
        $reader = [IO.StreamReader]::new($stream)
        foreach ($reply in "220 localhost`r`n", "250-localhost`r`n250 STARTTLS`r`n") { Send-Text $stream $reply; $null = $reader.ReadLine() }
        Send-Text $stream "220 go on`r`n"
        $tls = [Net.Security.SslStream]::new($stream)
        try {
            $tls.AuthenticateAsServer($certificate, $false, [Security.Authentication.SslProtocols]::Tls12, $false)
            [IO.StreamReader]::new($tls).ReadLine().Split(' ')[0]
        } catch { 'nothing' }
    } finally { $client.Close() }
}
Check 'the service opens the store, and says nothing to a certificate that Windows does not trust' 'nothing' { Get-WordInTls }
$null = Export-Certificate -Cert $certificate -FilePath "$work\relay.cer"
$null = Import-Certificate -FilePath "$work\relay.cer" -CertStoreLocation Cert:\LocalMachine\Root
Add-Undo { Remove-Item "Cert:\LocalMachine\Root\$($args[0])" } $certificate.Thumbprint
Check 'once it is trusted, the service goes on' 'EHLO' { Get-WordInTls } -Seconds 60
