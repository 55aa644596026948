#include "monitor/probes/probes.h"

#include "config/win32/system.h"
#include "monitor/probes/address_space.h"

#include <psapi.h>

/* The list is half of what an idle service costs. While the service is measuring itself, for want
   of the default process, this many readings do without it. */
enum { LISTS_SKIPPED = 4 };

Reading probe_memory_load(uint64_t *size, Text *note)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    if (!GlobalMemoryStatusEx(&status)) {
        text_add_error(note, GetLastError());
        *size = 0;
        return (Reading){.state = READING_FAILED};
    }
    *size = status.ullTotalPhys;
    return (Reading){READING_TAKEN, status.dwMemoryLoad, 100};
}

void process_list_free(ProcessList *list)
{
    processes_free(&list->all);
    list->skips = 0;
}

static bool is_named(const UNICODE_STRING *image, const wchar_t *name)
{
    const int size = (int)(image->Length / sizeof(wchar_t));
    return size > 0 &&
           (CompareStringOrdinal(image->Buffer, size, name, -1, TRUE) == CSTR_EQUAL ||
            (size > 4 &&
             CompareStringOrdinal(image->Buffer, size - 4, name, -1, TRUE) == CSTR_EQUAL &&
             CompareStringOrdinal(image->Buffer + size - 4, 4, L".exe", 4, TRUE) == CSTR_EQUAL));
}

static Reading own_private_bytes(void)
{
    PROCESS_MEMORY_COUNTERS counters;
    return K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters)
               ? (Reading){READING_TAKEN, counters.PagefileUsage, 0}
               : (Reading){.state = READING_FAILED};
}

Reading probe_private_bytes(ProcessList *list, const char *name, IfNoProcess if_none, Text *note)
{
    if (list->skips > 0) {
        list->skips--;
        const Reading own = own_private_bytes();
        if (own.state == READING_TAKEN)
            return own;
    }
    const DWORD error = processes_read(&list->all);
    if (error) {
        text_add(note, "cannot list the processes: ");
        text_add_error(note, error);
        return (Reading){.state = READING_FAILED};
    }
    const Wide wanted = wide(name);
    Reading named = {0};
    Reading self = {0};
    HANDLE id = NULL;
    size_t count = 0;
    for (const SYSTEM_PROCESS_INFORMATION *process = NULL;
         (process = processes_next(&list->all, process));) {
        /* On Windows PagefileUsage is the private bytes; Wine fills in no other field. */
        const uint64_t bytes = process->VirtualMemoryCounters.PagefileUsage;
        if (is_named(&process->ImageName, wanted.text)) {
            named = (Reading){READING_TAKEN, named.amount + bytes, 0};
            id = process->UniqueProcessId;
            count++;
        }
        if ((uintptr_t)process->UniqueProcessId == GetCurrentProcessId())
            self = (Reading){READING_TAKEN, bytes, 0};
    }
    if (count == 1 && id != list->examined) {
        list->examined = id;
        list->address_space = probe_address_space(id);
    }
    named.size = count == 1 ? list->address_space : 0;
    if (named.state == READING_TAKEN)
        return named;
    if (if_none == IF_NONE_SELF) {
        list->skips = LISTS_SKIPPED;
        return self;
    }
    text_format(note, "no process named %s is running", name);
    return named;
}

static bool is_same_program(const SYSTEM_PROCESS_INFORMATION *a,
                            const SYSTEM_PROCESS_INFORMATION *b)
{
    return a->ImageName.Length == b->ImageName.Length && a->ImageName.Length > 0 &&
           memcmp(a->ImageName.Buffer, b->ImageName.Buffer, a->ImageName.Length) == 0;
}

typedef struct {
    const SYSTEM_PROCESS_INFORMATION *first;
    uint64_t bytes;
    size_t count;
} Program;

/* All zeros unless `first` is the first process of its name. */
static Program program_of(const Processes *all, const SYSTEM_PROCESS_INFORMATION *first)
{
    Program program = {.first = first};
    for (const SYSTEM_PROCESS_INFORMATION *it = NULL; (it = processes_next(all, it));) {
        if (!is_same_program(it, first))
            continue;
        if (it < first)
            return (Program){0};
        program.bytes += it->VirtualMemoryCounters.PagefileUsage;
        program.count++;
    }
    return program;
}

void probe_largest_processes(ProcessList *list, Text *text)
{
    Program largest[5] = {0};
    if (processes_read(&list->all) != ERROR_SUCCESS)
        return;
    for (const SYSTEM_PROCESS_INFORMATION *it = NULL; (it = processes_next(&list->all, it));) {
        Program program = program_of(&list->all, it);
        for (Program *place = largest; place < largest + COUNT_OF(largest); place++)
            if (program.bytes > place->bytes) {
                const Program smaller = *place;
                *place = program;
                program = smaller;
            }
    }
    for (const Program *it = largest; it < largest + COUNT_OF(largest) && it->bytes > 0; it++) {
        wchar_t name[64] = {0};
        memcpy(name, it->first->ImageName.Buffer,
               min_u64(it->first->ImageName.Length, sizeof name - sizeof *name));
        text_add(text, it > largest ? ", " : "");
        text_add_wide(text, name);
        text_format(text, " (%s", size_phrase(it->bytes, ROUND_DOWN).text);
        if (it->count > 1)
            text_format(text, " in %zu processes", it->count);
        text_add(text, ")");
    }
}
