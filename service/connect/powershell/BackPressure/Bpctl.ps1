# Runs bpctl.exe, and turns its failures into error records.

# The module is installed in connect\powershell\BackPressure, under bpctl's folder.
$bpctl = [IO.Path]::GetFullPath("$PSScriptRoot\..\..\..\bpctl.exe")

# Windows PowerShell 5.1 loses the quotes in an argument that it passes on, and drops an empty one.
# So each is quoted here by the C runtime's rules: backslashes double only before a quote.
function ConvertTo-CommandLine([string[]]$Words) {
    @(foreach ($word in $Words) { '"' + ($word -replace '(\\*)"', '$1$1\"' -replace '(\\+)\z', '$1$1') + '"' }) -join ' '
}

# For -WhatIf and -Verbose, whose lines end up in transcripts.
function Hide-Secret([string[]]$Words) {
    for ($i = 0; $i -lt $Words.Count; $i++) {
        if ($i -gt 0 -and $Words[$i - 1] -match '^Alert(Webhook\d?|MailPassword|Heartbeat)\z') { '(secret)' } else { $Words[$i] }
    }
}

function New-Failure([string]$Id, [Management.Automation.ErrorCategory]$Category, [string]$Message, $Target) {
    [Management.Automation.ErrorRecord]::new([InvalidOperationException]::new($Message), $Id, $Category, $Target)
}

function Invoke-Program([string[]]$Words) {
    $start = [Diagnostics.ProcessStartInfo]::new($bpctl, (ConvertTo-CommandLine $Words))
    $start.UseShellExecute = $false
    $start.CreateNoWindow = $true
    $start.RedirectStandardOutput = $start.RedirectStandardError = $true
    $start.StandardOutputEncoding = $start.StandardErrorEncoding = [Text.Encoding]::UTF8
    Write-Verbose "bpctl $(ConvertTo-CommandLine (Hide-Secret $Words))"
    $process = [Diagnostics.Process]::Start($start)
    try {
        # Both are read at once, or bpctl could wait for ever on the one that is full.
        $complaint = $process.StandardError.ReadToEndAsync()
        $output = $process.StandardOutput.ReadToEnd()
        $process.WaitForExit()
        @{ ExitCode = $process.ExitCode; Output = $output; Complaint = $complaint.Result.Trim() }
    } finally { $process.Dispose() }
}

# Gives bpctl's JSON as an object of the type BackPressure.$Type, or throws an error record
# whose target is as much of the answer as there was.
# An option whose value is empty is left out. Exit code 1 with JSON and no error or complaint is an answer: no.
function Invoke-Bpctl([string]$Type, [string[]]$Words, [hashtable]$Options) {
    if (-not [IO.File]::Exists($bpctl)) {
        throw (New-Failure BpctlMissing NotInstalled "$bpctl is missing. Import the module from BackPressure's own folder.")
    }
    $Words += '--json'
    $Words += @(foreach ($name in $Options.Keys) { if ("$($Options[$name])") { "--$name=$($Options[$name])" } })
    $run = Invoke-Program $Words
    $answer = $null
    if ($run.Output.StartsWith('{')) {
        $answer = ConvertFrom-BpctlJson $run.Output $Type
        if ($answer.Errors) { throw (New-Failure Refused InvalidData ($answer.Errors -join [Environment]::NewLine)) }
        if ($run.ExitCode -eq 0 -and $run.Complaint) { Write-Warning $run.Complaint }
        if ($run.ExitCode -eq 0 -or -not $run.Complaint) { return $answer }
    }
    $message = $run.Complaint -replace '^bpctl: ' -replace '\s+See: bpctl .*\z'
    if (-not $message) { $message = "bpctl gave no answer, and exited with $($run.ExitCode)." }
    switch ($run.ExitCode) {
        2 { throw (New-Failure WrongUsage InvalidArgument $message) }
        3 { throw (New-Failure Unreachable ResourceUnavailable $message) }
        default { throw (New-Failure Refused InvalidOperation $message $answer) }
    }
}
