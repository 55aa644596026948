# Results, and undoing what a check file changed.

$tally = @{ PASS = 0; FAIL = 0; SKIP = 0 }

function Write-Result([string]$Result, [string]$Text) {
    $tally[$Result]++
    Write-Host "$Result $Text"
    if ($Result -eq 'FAIL') { Save-Failure $Text }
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

# Has $Step run with $Arguments when the current part ends. The step added last runs first.
function Add-Undo([scriptblock]$Step, [object[]]$Arguments = @()) { $undo.Push(@{ Step = $Step; Arguments = $Arguments }) }

# Runs $Part, then its undo steps, even if it throws.
function Invoke-Part([string]$PartName, [scriptblock]$Part) {
    $undo = [Collections.Stack]::new()
    try { $null = & $Part } catch { Write-Result FAIL "$PartName stopped early: $_" } finally {
        foreach ($entry in $undo) {
            $values = $entry.Arguments
            try { $null = & $entry.Step @values } catch { Write-Result FAIL "cleaning up with {$($entry.Step)}: $_" }
        }
    }
}

# Runs one of Windows's own programs, and throws if it fails.
function Invoke-Tool([string]$Program, [string[]]$Words) {
    $output = & $Program @Words
    if ($LASTEXITCODE -ne 0) { throw "$Program $Words exited with ${LASTEXITCODE}: $output" }
    $output
}
