; // Event texts. IDs carry no severity bits, so an event's InstanceId equals its ID; its type comes
; // from event_type(). %0 ends a text without a line break. The comment above an event is its row in
; // the manual: the meaning, a bar, and the insertion strings.
LanguageNames=(English=0x409:MSG00409 ChineseTraditional=0x404:MSG00404)

; // Categories must be numbered from 1 without gaps, and Exchange's ResourceManager is 15.
MessageId=1
Language=English
Service%0
.
Language=ChineseTraditional
服務%0
.

MessageId=2
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=3
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=4
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=5
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=6
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=7
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=8
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=9
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=10
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=11
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=12
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=13
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=14
Language=English
-%0
.
Language=ChineseTraditional
-%0
.

MessageId=15
Language=English
ResourceManager%0
.
Language=ChineseTraditional
ResourceManager%0
.

; // The overall level rose | previous level, new level, report
MessageId=15004
Language=English
The resource pressure increased from %1 to %2.%3%0
.
Language=ChineseTraditional
資源壓力已從 %1 升高至 %2。%3%0
.

; // The overall level fell | the same
MessageId=15005
Language=English
The resource pressure decreased from %1 to %2.%3%0
.
Language=ChineseTraditional
資源壓力已從 %1 降低至 %2。%3%0
.

; // A disk began to refuse mail, or the disks' refusal rose to High | the same; the levels can be equal
MessageId=15006
Language=English
Mail is to be refused because free disk space is below the threshold. Free space on the volume named below, or move the queue to a larger one; senders will try again.%3%0
.
Language=ChineseTraditional
可用磁碟空間低於閾值，因此應暫時拒收郵件。請釋放下列磁碟區的空間，或將佇列移至較大的磁碟區；寄件端稍後會重試。%3%0
.

; // The same, for PrivateBytes and PhysicalMemory | the same
MessageId=15007
Language=English
Mail is to be refused because memory use is above the threshold. Find what is using the memory; if private bytes are under pressure below, the mail server may need a restart. Senders will try again.%3%0
.
Language=ChineseTraditional
記憶體用量高於閾值，因此應暫時拒收郵件。請找出佔用記憶體的程式；若下方顯示 Private bytes 承受壓力，郵件伺服器可能需要重新啟動。寄件端稍後會重試。%3%0
.

; // Started | version, config file, warnings
MessageId=50000
Language=English
BackPressure %1 started with the settings in %2.%3%0
.
Language=ChineseTraditional
BackPressure %1 已啟動，使用 %2 中的設定。%3%0
.

; // Stopped |
MessageId=50001
Language=English
BackPressure stopped.%0
.
Language=ChineseTraditional
BackPressure 已停止。%0
.

; // The config was reloaded | config file, warnings
MessageId=50002
Language=English
The settings in %1 were reloaded.%2%0
.
Language=ChineseTraditional
已重新載入 %1 中的設定。%2%0
.

; // The config has errors; the last good settings stay | errors
MessageId=50003
Language=English
The config has errors. The last good settings stay in force until it is mended.%n%n%1%0
.
Language=ChineseTraditional
設定檔有錯誤。修正之前，將繼續使用上一份正確的設定。%n%n%1%0
.

; // Cannot start | cause
MessageId=50004
Language=English
BackPressure cannot start.%n%n%1%0
.
Language=ChineseTraditional
BackPressure 無法啟動。%n%n%1%0
.

; // A resource is unreadable | resource, cause
MessageId=50005
Language=English
%1 is unreadable, and guards nothing until it can be read: %2.%0
.
Language=ChineseTraditional
無法讀取 %1，恢復讀取之前無法提供保護：%2。%0
.

; // It can be read again, or the doubt of 50011 has ended | resource
MessageId=50006
Language=English
%1 can be read again.%0
.
Language=ChineseTraditional
已可再次讀取 %1。%0
.

; // An action is asked for | action
MessageId=50007
Language=English
Memory is short, and the mail server is asked for the action %1.%0
.
Language=ChineseTraditional
記憶體不足，已要求郵件伺服器執行動作 %1。%0
.

; // A resource changed level and the overall level did not | resource, old level, new level, report
MessageId=50008
Language=English
%1 went from %2 to %3. The overall level is unchanged.%4%0
.
Language=ChineseTraditional
%1 已從 %2 變為 %3，整體層級不變。%4%0
.

; // A fault: part of the service does not work. One that comes and goes is logged 10 times, then once a minute | fault
MessageId=50009
Language=English
Part of BackPressure is not working. %1%0
.
Language=ChineseTraditional
BackPressure 有部分功能無法運作。%1%0
.

; // That fault has ended | fault
MessageId=50010
Language=English
This fault has ended: %1%0
.
Language=ChineseTraditional
下列問題已排除：%1%0
.

; // A reading is in doubt: a folder, process or source of a count is missing | resource, cause
MessageId=50011
Language=English
%1 may not be measuring what you intend: %2.%0
.
Language=ChineseTraditional
%1 量測的對象可能與預期不同：%2。%0
.

; // A resource is forecast to reach Medium | resource, volume or process, time, headroom
MessageId=50012
Language=English
At its present trend %1 (%2) reaches Medium in about %3, with %4 to go. Run bpctl explain for its thresholds, and for whether it refuses mail.%0
.
Language=ChineseTraditional
依目前趨勢，%1（%2）約在 %3 後達到 Medium，尚餘 %4。請執行 bpctl explain 查看其閾值，以及它是否會拒收郵件。%0
.

; // An override began | who asked, length
MessageId=50013
Language=English
%1 asked for an override of %2. Until it ends, all mail is accepted, whatever runs short. Measuring goes on.%3%0
.
Language=ChineseTraditional
%1 要求覆寫 %2。結束之前，無論哪項資源不足，都會接受所有郵件。量測仍會繼續。%3%0
.

; // It ended | `expired`, or who cancelled
MessageId=50014
Language=English
The override has ended (%1). Back pressure applies again.%0
.
Language=ChineseTraditional
覆寫已結束（%1）。背壓再度生效。%0
.

; // The system clock moved by a minute or more | `forward` or `back`, how far
MessageId=50015
Language=English
The system clock moved %1 by %2. Decisions and timers do not depend on it; the times in the status and the traces do.%0
.
Language=ChineseTraditional
系統時鐘移動了 %2（%1）。決策與計時器不受影響；狀態與追蹤記錄中的時間則會受影響。%0
.

; // What is refused changed, as when a delay turns into refusal, and no other event says so | sources refused before, and now (each as `internet, pickup, replay` or `none`), report
MessageId=50016
Language=English
Sources whose mail is now to be refused: %2. Until now: %1.%3%0
.
Language=ChineseTraditional
目前應暫時拒收其郵件的來源：%2。先前為：%1。%3%0
.

; // The keeper made a pass | what it freed
MessageId=50017
Language=English
The keeper has made a pass. %1%0
.
Language=ChineseTraditional
清理程式已執行一次。%1%0
.

; // A census shows what fills a short disk | what grew
MessageId=50018
Language=English
A disk is short of space. %1%0
.
Language=ChineseTraditional
磁碟空間不足。%1%0
.

; // Some senders bring unusually much mail. Nobody is named, since any user can read the log | how much each sender brought
MessageId=50019
Language=English
Unusually much mail has come in. %1 To see who it is, run: bpctl explain%0
.
Language=ChineseTraditional
伺服器正湧入大量郵件。%1 若要查看是誰，請執行：bpctl explain%0
.

; // That has ended |
MessageId=50020
Language=English
No sender's mail stands out any more.%0
.
Language=ChineseTraditional
已無寄件者被視為大量寄信。%0
.

; // The queue is stuck | how many wait, and since when
MessageId=50021
Language=English
%1 To see where to look, run: bpctl explain%0
.
Language=ChineseTraditional
%1 若要查看應檢查之處，請執行：bpctl explain%0
.

; // That has ended |
MessageId=50022
Language=English
The queue is no longer stuck.%0
.
Language=ChineseTraditional
佇列已不再停滯。%0
.

; // At an uninstall, a server is still connected or the gate held its port | what is left to do
MessageId=50023
Language=English
BackPressure is being removed. %1%0
.
Language=ChineseTraditional
正在移除 BackPressure。%1%0
.

; // A volume has days left or untruncated database logs, or has reached `WarnAt` | what is wrong and what to do; the volume; `filling`, `old_logs` or `past_mark`
MessageId=50030
Language=English
%1%0
.
Language=ChineseTraditional
磁碟區 %2 需要留意：%1%0
.
