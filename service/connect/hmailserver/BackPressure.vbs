
' BackPressure for hMailServer: refuses mail with 453 while disk or memory runs short.
'
' bpctl setup --connect installs it. By hand: append this file to EventHandlers.vbs, make
'     BackPressureCheck oClient, oMessage
' the last line of OnSMTPData, turn scripting on, and reload the scripts.
'
' This file has no OnSMTPData of its own, because VBScript keeps only the last Sub of a name and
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

' Scripts run on the threads that serve SMTP, POP3 and IMAP, so this never waits out a delay.
Sub BackPressureApply(oClient, oMessage)
    Const service = "http://127.0.0.1:15004" ' HttpListen in BackPressure's config
    Const refusal = "reject 452 ", noProxy = 1, answer453 = 3
    Dim request, url
    If Result.Value <> 0 Then Exit Sub

    url = service & "/decide?ip=" & BackPressureEscape(oClient.IPAddress) & _
        "&from=" & BackPressureEscape(oMessage.FromAddress)
    If BackPressureAuthenticated(oClient) Then url = url & "&auth=1&login=" & BackPressureEscape(oClient.Username)

    Set request = CreateObject("WinHttp.WinHttpRequest.5.1")
    request.SetProxy noProxy
    request.SetTimeouts 100, 200, 100, 500
    request.Open "GET", url, True
    request.Send
    ' The time-outs above bound each step, not the whole. This takes whole seconds.
    If Not request.WaitForResponse(CLng(1)) Then Exit Sub
    If request.Status <> 200 Then Exit Sub
    If Left(request.ResponseText, Len(refusal)) <> refusal Then Exit Sub

    Result.Message = "4.3.1 Insufficient system resources"
    Result.Value = answer453 ' 1 and 2 answer 554, which bounces the mail
End Sub

' An unfinished AUTH LOGIN leaves Username set, but only 5.7 and later have Authenticated.
Function BackPressureAuthenticated(oClient)
    BackPressureAuthenticated = (oClient.Username <> "")
    On Error Resume Next
    BackPressureAuthenticated = oClient.Authenticated
    Err.Clear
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
