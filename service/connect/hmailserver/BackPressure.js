// BackPressure for hMailServer: refuses mail with 453 while disk or memory runs short.
//
// bpctl setup --connect installs it. By hand: append this file to EventHandlers.js, make
//     BackPressureCheck(oClient, oMessage);
// the last line of OnSMTPData, turn scripting on, and reload the scripts.
//
// This file has no OnSMTPData of its own, because JScript keeps only the last function of a name and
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

// Scripts run on the threads that serve SMTP, POP3 and IMAP, so this never waits out a delay.
function BackPressureApply(oClient, oMessage) {
    var service = "http://127.0.0.1:15004"; // HttpListen in BackPressure's config
    var noProxy = 1, answer453 = 3;
    if (Result.Value != 0) return;

    var url = service + "/decide?ip=" + BackPressureEscape(oClient.IPAddress) +
        "&from=" + BackPressureEscape(oMessage.FromAddress);
    if (BackPressureAuthenticated(oClient)) url += "&auth=1&login=" + BackPressureEscape(oClient.Username);

    var request = new ActiveXObject("WinHttp.WinHttpRequest.5.1");
    request.SetProxy(noProxy);
    request.SetTimeouts(100, 200, 100, 500);
    request.Open("GET", url, true);
    request.Send();
    // The time-outs above bound each step, not the whole. This takes whole seconds.
    if (!request.WaitForResponse(1) || request.Status != 200) return;
    if (request.ResponseText.indexOf("reject 452 ") != 0) return;

    Result.Message = "4.3.1 Insufficient system resources";
    Result.Value = answer453; // 1 and 2 answer 554, which bounces the mail
}

// An unfinished AUTH LOGIN leaves Username set, but only 5.7 and later have Authenticated.
function BackPressureAuthenticated(oClient) {
    return typeof oClient.Authenticated == "boolean" ? oClient.Authenticated : oClient.Username != "";
}

// A request that the service cannot read would let the message pass, so text longer than an SMTP
// path is left out, and all but printable ASCII becomes "?".
function BackPressureEscape(text) {
    return text.length > 256 ? "" : encodeURIComponent(text.replace(/[^ -~]/g, "?"));
}
