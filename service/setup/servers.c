/* docs/setup.md gives the source of each row. */
#include "service/setup/servers.h"

#include "config/base/path.h"

#define PROVE "Prove that it asks. No message is delivered:\nbpctl drill --smtp 127.0.0.1:25"
#define BY_MILTER_OR_GATE                                                                          \
    "Nothing refuses mail until the server asks. Give it the milter (MilterListen) if it speaks "  \
    "that, or else put the gate in front of it (SmtpGateListen). See \"Connecting a mail "         \
    "server\" in the manual first: a gate can open a relay."

const MailServer mail_servers[] = {
    {"Exchange", FOUND_AS_EXCHANGE, .queue_kind = "mail_queue",
     .places = {[PLACE_QUEUE] = {.usual = "TransportRoles\\data\\Queue"},
                [PLACE_BASE] = {.usual = "Bin\\" CONFIG_FILE_NAME}},
     .process = "EdgeTransport.exe",
     .steps = {"Connect nothing: Exchange refuses mail by itself. See its level beside "
               "ours:\nbpctl status"}},
    {"hMailServer", FOUND_IN_REGISTRY, .queue_kind = "hmailserver_queue",
     .key = "SOFTWARE\\hMailServer", .ini = "Bin\\hMailServer.ini", .ini_section = "Directories",
     .places = {[PLACE_HOME] = {FROM_REGISTRY, "InstallLocation", NULL},
                [PLACE_QUEUE] = {FROM_INI, "DataFolder", "Data"},
                [PLACE_DATABASE] = {FROM_INI, "DatabaseFolder", "Database"},
                [PLACE_TEMP] = {FROM_INI, "TempFolder", "Temp"},
                [PLACE_LOGS] = {FROM_INI, "LogFolder", "Logs"},
                [PLACE_SCRIPTS] = {FROM_INI, "EventFolder", "Events"}},
     /* Its subfolders are mailboxes, and only the files at the top are waiting. */
     .process = "hMailServer.exe", .spool = "*.eml", .asks_by_http = true,
     .steps =
         {"Append the script, once, in an administrator's Command Prompt (not PowerShell):\n"
          "type \"{product}\\connect\\hmailserver\\BackPressure.vbs\" >> "
          "\"{scripts}\\EventHandlers.vbs\"",
          "If that file has an OnSMTPData, make the middle line below its last. If not, add all "
          "three:\n"
          "Sub OnSMTPData(oClient, oMessage)\n    BackPressureCheck oClient, oMessage\nEnd Sub",
          "In hMailServer Administrator, under Settings, Advanced, Scripts: tick Enabled, "
          "choose VBScript, save, and press Reload scripts.",
          "Prove that it asks, with the address of one of its mailboxes. No message is "
          "delivered:\nbpctl drill --smtp 127.0.0.1:25 --to ADDRESS"}},
    {"Haraka", FOUND_BY_MARKER, .queue_kind = "smtp_queue", .marker = "config\\plugins",
     .places = {[PLACE_QUEUE] = {FROM_FILE, "config\\queue_dir", "queue"}}, .spool = "*",
     .asks_by_http = true,
     .steps = {"Copy the plug-in, in a Command Prompt (not PowerShell):\n"
               "copy \"{product}\\connect\\haraka\\backpressure.js\" \"{home}\\plugins\\\"",
               "Let it outlast the longest delay:\n"
               "(echo 270)> \"{home}\\config\\backpressure.timeout\"",
               "Add this line to {home}\\config\\plugins:\nbackpressure", "Restart Haraka.",
               PROVE}},
    {"MailEnable", FOUND_IN_REGISTRY, .queue_kind = "mailboxes",
     .key = "SOFTWARE\\Mail Enable\\Mail Enable",
     .places = {[PLACE_HOME] = {FROM_REGISTRY, "Program Directory", NULL},
                [PLACE_QUEUE] = {FROM_REGISTRY, "Mail Root", NULL},
                [PLACE_DATABASE] = {FROM_REGISTRY, "Configuration Directory", NULL},
                [PLACE_LOGS] = {FROM_REGISTRY, "W3C Logging Directory", NULL}},
     .steps = {"The folder above holds the mailboxes. If MailEnable's queues are on another "
               "volume, add it:\nbpctl set Disk.Queues.Path FOLDER",
               BY_MILTER_OR_GATE, PROVE}},
    {"IIS-SMTP", FOUND_AS_SERVICE, .queue_kind = "smtp_queue",
     .key = "SYSTEM\\CurrentControlSet\\Services\\SMTPSVC",
     .places = {[PLACE_HOME] = {.usual = "%SystemDrive%\\inetpub\\mailroot"},
                [PLACE_QUEUE] = {.usual = "Queue"}},
     .steps = {"The folder above is the usual one. If you have moved the queue, say where:\n"
               "bpctl set QueueDatabasePath FOLDER",
               BY_MILTER_OR_GATE, PROVE}},
    {"Other", FOUND_NEVER, .queue_kind = "smtp_queue", .steps = {BY_MILTER_OR_GATE, PROVE}},
};
const size_t mail_server_count = COUNT_OF(mail_servers);

const MailServer *mail_server_find(Span name)
{
    for (size_t i = 0; i < mail_server_count; i++)
        if (span_is(name, mail_servers[i].name))
            return &mail_servers[i];
    return NULL;
}

void mail_server_step(const Installation *found, const char *step, Span product_folder, Text *text)
{
    const Span home = path_trim(span_of(found->places[PLACE_HOME]));
    const Span scripts = path_trim(span_of(found->places[PLACE_SCRIPTS]));
    for (Span rest = span_of(step); rest.size > 0;) {
        text_add_span(text, span_cut(&rest, "{"));
        if (span_take(&rest, "product}"))
            text_add_span(text, path_trim(product_folder));
        else if (span_take(&rest, "home}"))
            text_add_span(text, home);
        else if (span_take(&rest, "scripts}"))
            text_format(text, "%.*s%s%s", SPAN_ARGS(scripts.size > 0 ? scripts : home),
                        scripts.size > 0 ? "" : "\\",
                        scripts.size > 0 ? "" : found->server->places[PLACE_SCRIPTS].usual);
    }
}
