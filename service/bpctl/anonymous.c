#include "service/bpctl/anonymous.h"

#include "config/base/path.h"
#include "config/installation.h"
#include "config/win32/trustees.h"
#include "monitor/servers/servers.h"
#include "monitor/space/culprits.h"
#include "monitor/wording/report.h"
#include "monitor/wording/warnings.h"

#include <aclapi.h>
#include <inttypes.h>
#include <sddl.h>
#include <stdlib.h>
#include <string.h>

/* Besides those in the tables of servers and of kinds of file. */
static const char standard_names[] =
    "Windows\\System32\\Users\\ProgramData\\Program Files\\Program Files (x86)\\BackPressure\\"
    "Microsoft\\Exchange Server\\V14\\V15\\MessageTracking\\inetpub\\LogFiles\\W3SVC1\\W3SVC2";

/* Our own spelling of the name, if it is in that path of ours; else `known`. */
static Span find_name(Span name, const char *ours, Span known)
{
    for (Span rest = span_of(ours ? ours : ""); rest.size > 0;) {
        const Span it = span_cut(&rest, "\\");
        if (span_same(it, name))
            return it;
    }
    return known;
}

static Span standard_name(Span name)
{
    Span known = find_name(name, standard_names, span_of("*"));
    for (const Culprit *it = culprit_table; it < culprit_table + culprit_count; it++)
        for (size_t i = 0; i < COUNT_OF(it->cleaning.under); i++)
            known = find_name(name, it->cleaning.under[i], known);
    for (const MailServer *it = mail_servers; it < mail_servers + mail_server_count; it++) {
        known = find_name(name, it->name, known);
        for (Place place = 0; place < PLACE_COUNT; place++)
            known = find_name(name, it->places[place].usual, known);
    }
    return known;
}

static bool has_drive(Span path)
{
    return path.size >= 2 && path.data[1] == ':' && ascii_lower(*path.data) >= 'a' &&
           ascii_lower(*path.data) <= 'z';
}

void anonymous_add_path(Span path, Text *text)
{
    /* A host or a user can be called Exchange, too. */
    bool is_private = !has_drive(path);
    if (!is_private) {
        text_format(text, "%c:", *path.data);
        path = span_skip(path, 2);
    }
    while (path.size > 0) {
        const size_t before = path.size;
        const Span name = span_cut(&path, "\\/");
        if (name.size > 0)
            text_add_span(text, is_private ? span_of("*") : standard_name(name));
        if (name.size < before)
            text_add(text, "\\");
        is_private |= span_is(name, "Users");
    }
}

/* Words of the messages that bpctl doctor passes on. */
static const char *const causes[] = {
    "no mail server was found", "mail servers were found", "was not found on this machine",
    "is not in its usual place", "does not say where it keeps its mail", "needs --queue",
    "would lose its settings", "does not exist", "cannot be read", "cannot be measured",
    "is closed to the service", "a disk quota", "holds only subfolders",
    "ordinary users can replace", "others than administrators can change", "holds mail",
    "holds a queue or a mailbox store", "holds a database", "is a link", "a whole volume",
    "only gets advice", "BackPressure's own folder", "holds back", "is no folder to move to",
    "is on the same volume", "there is no such counter", "it has no value", "has no MSGTRK file",
    "has no line \"#Fields:\"", "no line is a row", "unknown key",
    /* Those of bpctl check. */
    NO_QUEUE_WORDS, "no mail server has asked", "is unreadable", "is Medium", "is High",
    "reaches Medium", "transport service is not running", "the queue is stuck", "flood the server",
    "mail piles up", "sends unusually much", "cannot yet be told apart",
    "an override accepts all mail", "monitoring is off", "Watching only", "config error",
    "no mail can pass"};

void anonymous_add_causes(const char *message, Text *lines)
{
    char buffer[PATH_SIZE];
    Text found = TEXT_ON(buffer);
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (strstr(message, causes[i]))
            text_join(&found, "; ", causes[i]);
    const char *error = strstr(message, "(error "), *pdh = strstr(message, "(PDH error 0x");
    if (error || pdh) {
        text_join(&found, "; ", "error ");
        text_format(&found, error ? "%lu" : "0x%08lX",
                    strtoul(strchr(error ? error : pdh + strlen("(PDH "), ' '), NULL, 0));
    }
    if (found.size > 0)
        text_format(lines, "Cause: %s.\n", found.data);
}

/* The name in the middle of a family's key is the admin's own. */
static const char *known_key(Span word)
{
    const Key key = key_find(word);
    /* Some names are plain words too, which a message has in small letters. */
    if (key != NO_KEY && *word.data == *key_table[key].name)
        return key_table[key].name;
    return span_starts(word, "Disk.") ? "Disk.*" : span_starts(word, "Clean.") ? "Clean.*" : NULL;
}

void anonymous_add_messages(const Config *config, const Messages *messages, Text *lines)
{
    EACH_LINE (message, messages->lines) {
        size_t file = 0;
        Span rest = message;
        for (; file < config->file_count; file++) {
            rest = message;
            if (span_take(&rest, config->files[file].path) &&
                (span_starts(rest, " line ") || span_starts(rest, ":")))
                break;
        }
        uint64_t number;
        text_add(lines, file == 0 ? "The config" : "A file that it names");
        if (span_take(&rest, " line ") && span_take_number(&rest, &number))
            text_format(lines, ", line %" PRIu64, number);
        for (const char *separator = ": "; rest.size > 0;) {
            const char *key = known_key(span_cut(&rest, " ,;:?()"));
            if (key) {
                text_format(lines, "%s%s", separator, key);
                separator = ", ";
            }
        }
        text_add(lines, "\n");
    }
}

/* Only a SID that is the same on every machine is given. */
static void add_account(PSID sid, Text *text)
{
    wchar_t *name;
    if (!sid || !ConvertSidToStringSidW(sid, &name)) {
        text_add(text, "none");
        return;
    }
    const UCHAR count = *GetSidSubAuthorityCount(sid);
    const DWORD last = count > 0 ? *GetSidSubAuthority(sid, count - 1U) : 0;
    const bool is_built_in =
        count == 2 && (wcsncmp(name, L"S-1-5-32-", 9) == 0 || wcsncmp(name, L"S-1-15-2-", 9) == 0);
    if (count == 1 || is_built_in)
        text_add_wide(text, name);
    else if (wcscmp(name, SERVICE_SID) == 0)
        text_add(text, "BackPressure");
    else if (wcsncmp(name, L"S-1-5-80-", 9) == 0)
        text_add(text, "service");
    else if (last >= DOMAIN_GROUP_RID_ADMINS && last <= DOMAIN_GROUP_RID_ENTERPRISE_ADMINS &&
             trustee_is_domain_group(sid, last))
        text_format(text, "domain-group-%lu", last);
    else
        text_add(text, "account");
    LocalFree(name);
}

static void add_list(const char *path, Text *lines)
{
    PSID owner;
    PACL list;
    PSECURITY_DESCRIPTOR descriptor;
    if (GetNamedSecurityInfoW(wide(path).text, SE_FILE_OBJECT,
                              OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL,
                              &list, NULL, &descriptor) != ERROR_SUCCESS)
        return;
    text_add(lines, "Access to ");
    anonymous_add_path(span_of(path), lines);
    text_add(lines, ": owner ");
    add_account(owner, lines);
    text_add(lines, list ? "" : "; no list");
    void *entry;
    for (DWORD i = 0; list && i < list->AceCount && GetAce(list, i, &entry); i++) {
        /* An entry that denies has the same layout. */
        ACCESS_ALLOWED_ACE *ace = entry;
        if (ace->Header.AceType > ACCESS_DENIED_ACE_TYPE) {
            text_format(lines, "; type %d", ace->Header.AceType);
            continue;
        }
        text_add(lines, ace->Header.AceType == ACCESS_ALLOWED_ACE_TYPE ? "; allow " : "; deny ");
        add_account(&ace->SidStart, lines);
        text_format(lines, " 0x%lx flags 0x%x", ace->Mask, ace->Header.AceFlags);
    }
    text_add(lines, "\n");
    LocalFree(descriptor);
}

void anonymous_add_access(const char *path, bool with_parents, Text *lines)
{
    if (!has_drive(span_of(path)))
        return;
    for (const char *end = path; with_parents && (end = strchr(end, '\\')) && end[1]; end++) {
        Path parent;
        Text text = TEXT_ON(parent.text);
        text_add_span(&text, (Span){path, (size_t)(end - path) + 1});
        add_list(parent.text, lines);
    }
    add_list(path, lines);
}
