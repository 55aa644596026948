<#
.SYNOPSIS
Installs BackPressure, checks what only real Windows can show, and removes it again.

.DESCRIPTION
Run it elevated, on a machine with neither BackPressure nor Exchange. It exits with 0 if every check
passes, 1 if any fails, and 2 if it refuses to run. docs/acceptance.md lists what it changes.

.PARAMETER Msi
The package to test.

.PARAMETER Log
A file to which msiexec appends its verbose log.
#>
#Requires -Version 5.1
param([Parameter(Mandatory = $true)][string]$Msi, [string]$Log)

$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$Msi = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Msi)
if ($Log) { $Log = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Log) }

$folder = "$env:ProgramFiles\BackPressure"
$pipePath = '\\.\pipe\BackPressure'
$services = 'HKLM:\SYSTEM\CurrentControlSet\Services'
$productKeys = "$services\BackPressure", 'HKLM:\SOFTWARE\BackPressure',
    "$services\EventLog\Application\BackPressure", "$services\EventLog\Application\MSExchangeTransport"
$runName = 'bptest-' + [guid]::NewGuid().ToString('N').Substring(0, 8)
$undo = [Collections.Stack]::new()
$tally = @{ PASS = 0; FAIL = 0 }

# .NET Framework and .NET differ in how they impersonate and in the rights they can ask of a pipe.
$win32 = @'
[DllImport("advapi32", CharSet = CharSet.Unicode, SetLastError = true)]
static extern bool LogonUser(string user, string domain, string password, int type, int provider, out IntPtr token);
[DllImport("advapi32", SetLastError = true)] static extern bool ImpersonateLoggedOnUser(IntPtr token);
[DllImport("advapi32")] public static extern bool RevertToSelf();
[DllImport("kernel32")] public static extern bool CloseHandle(IntPtr handle);
[DllImport("kernel32", CharSet = CharSet.Unicode, SetLastError = true)]
static extern IntPtr CreateFile(string path, uint access, int share, IntPtr security, int creation, int flags, IntPtr model);
[DllImport("kernel32", CharSet = CharSet.Unicode, SetLastError = true)]
static extern IntPtr CreateNamedPipe(string path, int open, int mode, int most, int output, int input, int wait, IntPtr security);

static void Require(bool succeeded) {
    if (!succeeded) throw new System.ComponentModel.Win32Exception(Marshal.GetLastWin32Error());
}
public static IntPtr LogOn(string user, string password) {
    const int interactive = 2;
    IntPtr token;
    Require(LogonUser(user, ".", password, interactive, 0, out token));
    return token;
}
public static void Impersonate(IntPtr token) { Require(ImpersonateLoggedOnUser(token)); }
public static IntPtr OpenPipe(string path) {
    const uint readAndWriteData = 0x80000002;
    const int existing = 3, overlapped = 0x40000000, identification = 0x110000;
    IntPtr pipe = CreateFile(path, readAndWriteData, 0, IntPtr.Zero, existing, overlapped | identification, IntPtr.Zero);
    Require(pipe != new IntPtr(-1));
    return pipe;
}
public static int ErrorOfNewInstance(string path) {
    const int duplex = 3, localBytes = 8, unlimited = 255;
    IntPtr pipe = CreateNamedPipe(path, duplex, localBytes, unlimited, 4096, 4096, 0, IntPtr.Zero);
    if (pipe == new IntPtr(-1)) return Marshal.GetLastWin32Error();
    CloseHandle(pipe);
    return 0;
}
'@

function Write-Result([string]$Result, [string]$Text) {
    $tally[$Result]++
    Write-Host "$Result $Text"
}

# Passes if the block's output, joined by spaces, is $Expected now or within $Seconds.
function Check([string]$What, [string]$Expected, [scriptblock]$Actual, [int]$Seconds = 0) {
    $clock = [Diagnostics.Stopwatch]::StartNew()
    while ($true) {
        try { $got = @(& $Actual) -join ' ' } catch { $got = "an error: $_" }
        if ($got -eq $Expected) { return Write-Result PASS $What }
        if ($clock.Elapsed.TotalSeconds -ge $Seconds) { return Write-Result FAIL "${What}: expected '$Expected', got '$got'" }
        Start-Sleep -Milliseconds 250
    }
}

function Get-Refusal {
    if ($env:OS -ne 'Windows_NT' -or -not [Environment]::Is64BitProcess) { return 'it needs 64-bit PowerShell on Windows' }
    $me = [Security.Principal.WindowsPrincipal][Security.Principal.WindowsIdentity]::GetCurrent()
    if (-not $me.IsInRole([Security.Principal.WindowsBuiltInRole]::Administrator)) { return 'it needs an elevated prompt' }
    if (-not (Test-Path -LiteralPath $Msi -PathType Leaf)) { return "there is no file $Msi" }
    if ((Get-ItemProperty HKLM:\SYSTEM\CurrentControlSet\Control\ProductOptions).ProductType -eq 'LanmanNT') {
        return 'a domain controller has no local users'
    }
    foreach ($path in $productKeys + $folder + "$services\MSExchange*" + 'HKLM:\SOFTWARE\Microsoft\ExchangeServer') {
        if (Test-Path $path) { return "BackPressure or Exchange is, or was, installed: $path exists" }
    }
}

function Invoke-Msiexec([string]$Verb, [string]$Properties) {
    $arguments = "$Verb `"$Msi`" /qn /norestart $Properties"
    if ($Log) { $arguments += " /l*v+ `"$Log`"" }
    $process = [Diagnostics.Process]::Start("$env:SystemRoot\System32\msiexec.exe", $arguments)
    $process.WaitForExit()
    # 3010 is success with a file in use, which the next boot deletes.
    if ($process.ExitCode -notin 0, 3010) { throw "msiexec $Verb exited with $($process.ExitCode)" }
}

# Gives the values of the named fields in the reply. An error's code comes first.
function Ask([string]$Request, [string[]]$Fields) {
    $handle = [Microsoft.Win32.SafeHandles.SafePipeHandle]::new([Acceptance.Win32]::OpenPipe($pipePath), $true)
    $pipe = [IO.Pipes.NamedPipeClientStream]::new([IO.Pipes.PipeDirection]::InOut, $true, $true, $handle)
    try {
        $bytes = [Text.Encoding]::UTF8.GetBytes("$Request`n")
        $pipe.Write($bytes, 0, $bytes.Length)
        $reader = [IO.StreamReader]::new($pipe)
        $reply = @{}
        while ($true) {
            $line = $reader.ReadLineAsync()
            if (-not $line.Wait(30000)) { throw "no reply to $Request" }
            if (-not $line.Result) { break }
            $name, $value = $line.Result -split '=', 2
            $reply[$name] = $value
        }
    } finally { $pipe.Dispose() }
    @('error') + $Fields | Where-Object { $_ -and $reply.ContainsKey($_) } | ForEach-Object { $reply[$_] }
}

function Invoke-AsUser([scriptblock]$Block) {
    [Acceptance.Win32]::Impersonate($token)
    try { & $Block } finally { $null = [Acceptance.Win32]::RevertToSelf() }
}

function Get-Access([string]$Path, [IO.FileMode]$Mode, [IO.FileAccess]$Access) {
    try { [IO.File]::Open($Path, $Mode, $Access, 'ReadWrite, Delete').Dispose(); 'allowed' }
    catch [UnauthorizedAccessException] { 'denied' }
}

function Get-ServiceProcess {
    $service = Get-CimInstance Win32_Service -Filter "Name='BackPressure' AND State='Running'"
    if (-not $service) { throw 'the service is not running' }
    Get-CimInstance Win32_Process -Filter "ProcessId=$($service.ProcessId)"
}

function Test-OnPath { "$folder\" -in [Environment]::GetEnvironmentVariable('Path', 'Machine').Split(';') }

function New-Disk {
    # diskpart cannot read every character that a user's own temporary path may hold.
    $script:work = (New-Item -ItemType Directory "$env:SystemRoot\Temp\$runName").FullName
    $undo.Push({ Remove-Item -LiteralPath $work -Recurse -Force })
    $taken = [Environment]::GetLogicalDrives()
    $letter = [char[]]'QRSTUVWXYZ' | Where-Object { "${_}:\" -notin $taken } | Select-Object -First 1
    if (-not $letter) { throw 'no drive letter from Q to Z is free' }
    Set-Content "$work\diskpart.txt" -Encoding Ascii -Value @(
        "create vdisk file=`"$work\queue.vhd`" maximum=128 type=fixed", "select vdisk file=`"$work\queue.vhd`"",
        'attach vdisk', 'create partition primary', "format quick fs=ntfs label=$runName", "assign letter=$letter")
    $undo.Push({ if (Test-Path "$work\queue.vhd") { Dismount-DiskImage -ImagePath "$work\queue.vhd" } })
    $output = diskpart.exe /s "$work\diskpart.txt"
    if ($LASTEXITCODE -ne 0) { throw "diskpart failed: $output" }
    if ([IO.DriveInfo]::new("${letter}:").VolumeLabel -ne $runName) { throw "${letter}: is not the new disk" }
    "${letter}:"
}

function Set-DiskUse([int]$Percent) {
    $filler = [IO.File]::Open("$drive\filler", 'OpenOrCreate')
    try {
        $disk = [IO.DriveInfo]::new($drive)
        $filler.SetLength($filler.Length + $disk.TotalFreeSpace - [long]($disk.TotalSize * (100 - $Percent) / 100))
    } finally { $filler.Dispose() }
}

# Memory counts only when asked to, so that a busy machine cannot disturb the other checks.
function Set-Config([switch]$ShortOfMemory) {
    $keys = @{ ResourceMonitoringInterval = '00:00:00.500'; PhysicalMemoryRejectsMail = [bool]$ShortOfMemory }
    if ($ShortOfMemory) { $keys.PercentagePhysicalMemoryUsedLimit = 3 }
    foreach ($disk in 'Database', 'DatabaseLogging') {
        $keys["Percentage${disk}DiskSpaceUsedNormalThreshold"] = 70
        $keys["Percentage${disk}DiskSpaceUsedMediumThreshold"] = 80
        $keys["Percentage${disk}DiskSpaceUsedHighThreshold"] = 90
    }
    $lines = $keys.GetEnumerator() | ForEach-Object { "<add key='$($_.Key)' value='$($_.Value)'/>" }
    [IO.File]::WriteAllText("$drive\base.config", "<configuration><appSettings>$lines</appSettings></configuration>")
}

function New-UserToken {
    $password = 'aZ9!' + [guid]::NewGuid().ToString('N')
    $user = ([adsi]"WinNT://$env:COMPUTERNAME,computer").Create('User', $runName)
    $null = $user.SetPassword($password)
    $null = $user.SetInfo()
    $undo.Push({ ([adsi]"WinNT://$env:COMPUTERNAME,computer").Delete('User', $runName) })
    [Acceptance.Win32]::LogOn($runName, $password)
}

function Test-Service {
    $key = Get-ItemProperty "$services\BackPressure"
    Check 'the service answers' 'Normal' { Ask status level } -Seconds 20
    Check 'it runs as LocalService' 'S-1-5-19' { (Get-ServiceProcess | Invoke-CimMethod -MethodName GetOwnerSid).Sid }
    Check 'it starts with Windows' 2 { $key.Start }
    Check 'its SID type is unrestricted' 1 { $key.ServiceSidType }
    Check 'it asks for two privileges' 'SeChangeNotifyPrivilege SeCreateGlobalPrivilege' { $key.RequiredPrivileges | Sort-Object }
    # Five DWORDs, the first being the reset period; then each action's type (1 restarts) and delay.
    Check 'its recovery actions are three restarts' '86400 1 1000 1 5000 1 30000' {
        @(0) + (5..($key.FailureActions.Length / 4 - 1)) | ForEach-Object { [BitConverter]::ToUInt32($key.FailureActions, 4 * $_) }
    }
    Check 'an exit code counts as a failure' 1 { $key.FailureActionsOnNonCrashFailures }
    Check "it measures another account's process" $true { [long](Ask status PrivateBytes.bytes) -gt 1MB } -Seconds 10
    Check 'its folder is on the PATH' $true { Test-OnPath }
}

function Test-StateFolder {
    $bySid = [Security.Principal.SecurityIdentifier]
    $service = [Security.Principal.NTAccount]::new('NT SERVICE\BackPressure').Translate($bySid)
    $acl = Get-Acl "$folder\state"
    # SYSTEM and Administrators have full control, the service modifies, Users and owners read.
    $rules = 'S-1-5-18=1f01ff', 'S-1-5-32-544=1f01ff', "$service=1301bf", 'S-1-5-32-545=1200a9', 'S-1-3-4=1200a9'
    Check 'Administrators own state, and it inherits nothing' 'S-1-5-32-544 True' { $acl.GetOwner($bySid).Value, $acl.AreAccessRulesProtected }
    Check "state's access list is exact" "$($rules | ForEach-Object { "Allow:$_" } | Sort-Object)" {
        $acl.GetAccessRules($true, $true, $bySid) |
            ForEach-Object { '{0}:{1}={2:x}' -f $_.AccessControlType, $_.IdentityReference, [int]$_.FileSystemRights } | Sort-Object
    }
    Check 'the service writes in state' $true { Test-Path "$folder\state\last-good.config" } -Seconds 10
}

# Each denial is paired with an administrator's success, so that a faulty request cannot pass.
function Test-Rights {
    Check 'a user may ask for the status' 'Normal' { Invoke-AsUser { Ask status level } }
    Check 'a user may ask for a decision' 'accept' { Invoke-AsUser { Ask 'decide source=internet' action } }
    foreach ($request in 'report resource=SubmissionQueue value=1', 'begin', 'reload', 'override seconds=0') {
        Check "a user is denied '$request'" 'denied' { Invoke-AsUser { Ask $request ok, item } }
        Check "an administrator may '$request'" $true { (Ask $request ok, item) -join ' ' -match '^(true|\d+)$' }
    }
    Check 'a user cannot create a pipe instance' 5 { Invoke-AsUser { [Acceptance.Win32]::ErrorOfNewInstance($pipePath) } }
    Check 'an administrator can create one' 0 { [Acceptance.Win32]::ErrorOfNewInstance($pipePath) }
    Check 'a user can read in state' 'allowed' { Invoke-AsUser { Get-Access "$folder\state\last-good.config" Open Read } }
    foreach ($file in 'state\last-good.config', "state\$runName", 'EdgeTransport.exe.config') {
        Check "a user cannot write $file" 'denied' { Invoke-AsUser { Get-Access "$folder\$file" OpenOrCreate Write } }
        Check "an administrator can write $file" 'allowed' { Get-Access "$folder\$file" OpenOrCreate Write }
    }
    Remove-Item "$folder\state\$runName"
}

function Test-Pressure {
    $decisions = { Ask status level, internet.action, exchange.action }
    foreach ($step in (85, 'Medium reject accept'), (95, 'High reject reject'), (75, 'Medium reject accept'), (50, 'Normal accept accept')) {
        Set-DiskUse $step[0]
        Check "a disk $($step[0])% full gives $($step[1])" $step[1] $decisions -Seconds 20
    }
    Set-Config -ShortOfMemory
    Check 'a memory limit of 3% gives High' 'High reject reject' $decisions -Seconds 20
    Set-Config
    Check 'lifting it gives Normal' 'Normal accept accept' $decisions -Seconds 20
}

function Test-Events {
    $query = "*[System[EventRecordID > $lastRecord and EventID >= 15004 and EventID <= 15007]]"
    $read = { Get-WinEvent -LogName Application -FilterXPath $query -Oldest }
    $ids = '15004 15006 15004 15006 15005 15005 15004 15007 15005'
    Check 'the log has each change once, in order' $ids { (& $read).Id } -Seconds 20
    $records = @(& $read)
    $report = "The following resources are under pressure:*Queue database path (`"$drive\Queue\mail.que`") = 8?%*"
    $expected = @(
        (15004, 2, "The resource pressure increased from Normal to Medium.*$report"),
        (15005, 4, "The resource pressure decreased from High to Medium.*$($report.Replace('8?%', '7?%'))"),
        (15006, 2, "Mail is to be refused because free disk space *$report"),
        (15007, 2, 'Mail is to be refused because memory use *Physical memory load = *limit is 3% *'))
    foreach ($row in $expected) {
        $id, $level, $pattern = $row
        $record = $records | Where-Object Id -eq $id | Select-Object -First 1
        Check "$id has its provider, level and category" "MSExchangeTransport $level 15 ResourceManager" {
            $record.ProviderName, $record.Level, $record.Task, $record.TaskDisplayName
        }
        Check "$id has its message" $pattern { if ($record.Message -like $pattern) { $pattern } else { $record.Message } }
    }
    $view = {
        $document = [xml]::new()
        $document.Load("$folder\BackPressure-events.xml")
        Get-WinEvent -FilterXml ([xml]$document.SelectSingleNode('/ViewerConfig//QueryList').OuterXml) -Oldest |
            Where-Object RecordId -gt $lastRecord
    }
    Check 'the custom view selects those events' $ids { (& $view).Id | Where-Object { $_ -in 15004..15007 } }
    # Windows Installer has written to the same log meanwhile.
    Check 'it selects no other provider' 'MSExchangeTransport' { (& $view).ProviderName | Sort-Object -Unique }
}

function Test-Recovery {
    $killed = (Get-ServiceProcess).ProcessId
    Stop-Process -Id $killed -Force
    Check 'a killed service is restarted' 'True Normal' { (Get-ServiceProcess).ProcessId -ne $killed; Ask status level } -Seconds 30
}

function Test-Uninstall {
    Check 'the package uninstalls' '' { Invoke-Msiexec /x }
    Check 'the service, the event sources and the key are gone' '' { $productKeys | Where-Object { Test-Path $_ } } -Seconds 20
    Check 'the folder is off the PATH' $false { Test-OnPath }
    Check 'only the config and traces remain' 'EdgeTransport.exe.config' {
        (Get-ChildItem $folder -Recurse -File | Where-Object { $_.Directory.Name -ne 'traces' }).Name
    }
}

if ($refusal = Get-Refusal) {
    Write-Host "Nothing was checked or changed, because $refusal."
    exit 2
}

try {
    # Get-WinEvent renders messages in the thread's culture.
    $culture = [Threading.Thread]::CurrentThread.CurrentCulture
    $undo.Push({ [Threading.Thread]::CurrentThread.CurrentCulture = $culture })
    [Threading.Thread]::CurrentThread.CurrentCulture = 'en-US'
    Add-Type -Namespace Acceptance -Name Win32 -MemberDefinition $win32
    $lastRecord = [long](Get-WinEvent -LogName Application -MaxEvents 1 -ErrorAction SilentlyContinue).RecordId

    $token = New-UserToken
    $undo.Push({ [Acceptance.Win32]::CloseHandle($token) })
    $drive = New-Disk
    $null = [IO.Directory]::CreateDirectory("$drive\Queue")
    Set-Config

    $undo.Push({
        if (Test-Path HKLM:\SOFTWARE\BackPressure) { Invoke-Msiexec /x }
        if (Test-Path $folder) { Remove-Item -LiteralPath $folder -Recurse -Force }
    })
    Invoke-Msiexec /i "QUEUE_PATH=$drive\Queue BASE_CONFIG=$drive\base.config PROCESS_NAME=$((Get-Process -Id $PID).Name)"
    Write-Result PASS 'the package installs'

    foreach ($part in 'Service', 'StateFolder', 'Rights', 'Pressure', 'Events', 'Recovery', 'Uninstall') {
        try { & "Test-$part" } catch { Write-Result FAIL "the $part checks stopped early: $_" }
    }
} catch {
    Write-Result FAIL "setting up: $_"
} finally {
    foreach ($step in $undo) {
        try { $null = & $step } catch { Write-Result FAIL "cleaning up with {$step}: $_" }
    }
}

Write-Host "$($tally.PASS) passed, $($tally.FAIL) failed"
exit [int]($tally.FAIL -gt 0)
