
' BackPressure for hMailServer: refuses mail with 453 while disk or memory runs short, and reports each
' accepted message, so that a flood can be traced to its sender.
'
' bpctl setup --connect installs it. By hand: append this file to EventHandlers.vbs, make
'     BackPressureCheck oClient, oMessage
' the last line of OnSMTPData, make
'     If BackPressureWraps(oClient, oMessage) Then Exit Sub
' the first line of OnAcceptMessage, turn scripting on, and reload the scripts.
'
' This file has no handlers of its own, because VBScript keeps only the last Sub of a name and
' gives no warning: yours would stop running.

Sub BackPressureCheck(oClient, oMessage)
    ' An error in the callee abandons it and resumes here, so the message passes.
    On Error Resume Next
    BackPressureApply oClient, oMessage
    Err.Clear
End Sub

' For the first line of a handler, which is to end at once if this is True.
Function BackPressureRefuses(oClient, oMessage)
    BackPressureCheck oClient, oMessage
    BackPressureRefuses = (Result.Value = 3)
End Function

' For the first line of OnAcceptMessage. Only the end of that handler shows whether the message is
' accepted, and it may end anywhere. So this calls it again, is False in that inner call, and then
' reports. A line above this one would run twice.
Function BackPressureWraps(oClient, oMessage)
    Const inside = "BackPressure is calling"
    BackPressureWraps = (Result.Message <> inside)
    If BackPressureWraps Then
        Result.Message = inside
        Call OnAcceptMessage(oClient, oMessage)
        On Error Resume Next
        BackPressureReport oClient, oMessage
        Err.Clear
    Else
        Result.Message = ""
    End If
End Function

Sub BackPressureReport(oClient, oMessage)
    If Result.Value >= 1 And Result.Value <= 3 Then Exit Sub
    ' Size is in KB. For as long as the file is in the queue, the mail is known to wait.
    BackPressureSend "POST", "/accepted?" & BackPressureSender(oClient, oMessage) & _
        "&recipients=" & oMessage.Recipients.Count & "&size=" & oMessage.Size * CDbl(1024) & _
        "&files=" & BackPressureEscape(Mid(oMessage.Filename, InStrRev(oMessage.Filename, "\") + 1)), 100
End Sub

' Scripts run on the threads that serve SMTP, POP3 and IMAP, so this never waits out a delay.
Sub BackPressureApply(oClient, oMessage)
    Const refusal = "reject 452 ", answer453 = 3
    Dim answer
    If Result.Value <> 0 Then Exit Sub
    answer = BackPressureSend("GET", "/decide?" & BackPressureSender(oClient, oMessage) & "&reports=1", 500)
    If Left(answer, Len(refusal)) <> refusal Then Exit Sub

    Result.Message = "4.3.1 Insufficient system resources"
    Result.Value = answer453 ' 1 and 2 answer 554, which bounces the mail
End Sub

' Gives the answer, or "", or fails. It waits even for one that is not needed, since a request ends with the script.
Function BackPressureSend(method, target, patienceMs)
    Const service = "http://127.0.0.1:15004" ' HttpListen in BackPressure's config
    Const noProxy = 1
    Dim request
    BackPressureSend = ""
    Set request = CreateObject("WinHttp.WinHttpRequest.5.1")
    request.SetProxy noProxy
    request.SetTimeouts 100, 200, 100, patienceMs
    request.Open method, service & target, True
    request.Send
    ' The time-outs above bound each step, not the whole. This takes whole seconds. Its result is
    ' not used, since Wine's is False for an answer that came first; with no answer, Status fails.
    request.WaitForResponse CLng(1)
    If request.Status = 200 Then BackPressureSend = request.ResponseText
End Function

' An unfinished AUTH LOGIN leaves Username set, but only 5.7 and later have Authenticated.
Function BackPressureSender(oClient, oMessage)
    Dim query, sender, authenticated, verified
    sender = oMessage.FromAddress
    If sender = "" Then sender = "<>"
    query = "ip=" & BackPressureEscape(oClient.IPAddress) & "&from=" & BackPressureEscape(sender)
    authenticated = (oClient.Username <> "")
    On Error Resume Next
    Err.Clear
    authenticated = oClient.Authenticated
    If Err.Number = 0 Then verified = 1 Else verified = 0
    Err.Clear
    If authenticated Then query = query & "&auth=1&login=" & BackPressureEscape(oClient.Username) & "&verified=" & verified
    BackPressureSender = query
End Function

' A request that the service cannot read would let the message pass, so text longer than an SMTP
' path is left out, and all but printable ASCII becomes "?".
Function BackPressureEscape(text)
    Dim i, code
    BackPressureEscape = ""
    If Len(text) > 256 Then Exit Function
    For i = 1 To Len(text)
        code = Asc(Mid(text, i, 1))
        If code < 32 Or code > 126 Then code = 63
        BackPressureEscape = BackPressureEscape & "%" & Hex(code)
    Next
End Function
