// BackPressure for hMailServer: refuses mail with 453 while disk or memory runs short, and reports each
// accepted message, so that a flood can be traced to its sender.
//
// bpctl setup --connect installs it. By hand: append this file to EventHandlers.js, make
//     BackPressureCheck(oClient, oMessage);
// the last line of OnSMTPData, make
//     if (BackPressureWraps(oClient, oMessage)) return;
// the first line of OnAcceptMessage, turn scripting on, and reload the scripts.
//
// This file has no handlers of its own, because JScript keeps only the last function of a name and
// gives no warning: yours would stop running.

function BackPressureCheck(oClient, oMessage) {
    try {
        BackPressureApply(oClient, oMessage);
    } catch (error) {
        // Whatever went wrong, the message passes.
    }
}

// For the first line of a handler, which is to end at once if this is true.
function BackPressureRefuses(oClient, oMessage) {
    BackPressureCheck(oClient, oMessage);
    return Result.Value == 3;
}

// For the first line of OnAcceptMessage. Only the end of that handler shows whether the message is
// accepted, and it may end anywhere. So this calls it again, is false in that inner call, and then
// reports. A line above this one would run twice.
function BackPressureWraps(oClient, oMessage) {
    var inside = "BackPressure is calling";
    if (Result.Message == inside) {
        Result.Message = "";
        return false;
    }
    Result.Message = inside;
    OnAcceptMessage(oClient, oMessage);
    try {
        BackPressureReport(oClient, oMessage);
    } catch (error) {
        // The message is only left uncounted.
    }
    return true;
}

function BackPressureReport(oClient, oMessage) {
    if (Result.Value >= 1 && Result.Value <= 3) return;
    // Size is in KB. For as long as the file is in the queue, the mail is known to wait.
    BackPressureSend("POST", "/accepted?" + BackPressureSender(oClient, oMessage) +
        "&recipients=" + oMessage.Recipients.Count + "&size=" + oMessage.Size * 1024 +
        "&files=" + BackPressureEscape(oMessage.Filename.split("\\").pop()), 100);
}

// Scripts run on the threads that serve SMTP, POP3 and IMAP, so this never waits out a delay.
function BackPressureApply(oClient, oMessage) {
    var answer453 = 3;
    if (Result.Value != 0) return;
    var answer = BackPressureSend("GET", "/decide?" + BackPressureSender(oClient, oMessage) + "&reports=1", 500);
    if (answer.indexOf("reject 452 ") != 0) return;

    Result.Message = "4.3.1 Insufficient system resources";
    Result.Value = answer453; // 1 and 2 answer 554, which bounces the mail
}

// Gives the answer, or "", or throws. It waits even for one that is not needed, since a request ends with the script.
function BackPressureSend(method, target, patienceMs) {
    var service = "http://127.0.0.1:15004"; // HttpListen in BackPressure's config
    var noProxy = 1;
    var request = new ActiveXObject("WinHttp.WinHttpRequest.5.1");
    request.SetProxy(noProxy);
    request.SetTimeouts(100, 200, 100, patienceMs);
    request.Open(method, service + target, true);
    request.Send();
    // The time-outs above bound each step, not the whole. This takes whole seconds. Its result is
    // not used, since Wine's is false for an answer that came first; with no answer, Status throws.
    request.WaitForResponse(1);
    return request.Status == 200 ? request.ResponseText : "";
}

// An unfinished AUTH LOGIN leaves Username set, but only 5.7 and later have Authenticated.
function BackPressureSender(oClient, oMessage) {
    var query = "ip=" + BackPressureEscape(oClient.IPAddress) +
        "&from=" + BackPressureEscape(oMessage.FromAddress || "<>");
    var verified = typeof oClient.Authenticated == "boolean";
    if (verified ? oClient.Authenticated : oClient.Username != "")
        query += "&auth=1&login=" + BackPressureEscape(oClient.Username) + "&verified=" + (verified ? 1 : 0);
    return query;
}

// A request that the service cannot read would let the message pass, so text longer than an SMTP
// path is left out, and all but printable ASCII becomes "?".
function BackPressureEscape(text) {
    return text.length > 256 ? "" : encodeURIComponent(text.replace(/[^ -~]/g, "?"));
}
