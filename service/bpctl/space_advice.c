#include "service/bpctl/space_advice.h"

#include "config/base/path.h"
#include "config/win32/system.h"

#include <string.h>

/* The fixed drive with the most free space, if that is twice `bytes`; else 0. */
static char roomy_drive(char but, uint64_t bytes, uint64_t *room)
{
    char best = 0;
    *room = 2 * bytes;
    for (char letter = 'C'; letter <= (char)'Z'; letter++) {
        const wchar_t root[] = {(wchar_t)letter, L':', L'\\', L'\0'};
        ULARGE_INTEGER unused;
        if (ascii_lower(letter) != ascii_lower(but) && GetDriveTypeW(root) == DRIVE_FIXED &&
            GetDiskFreeSpaceExW(root, &unused, NULL, NULL) && unused.QuadPart > *room) {
            best = letter;
            *room = unused.QuadPart;
        }
    }
    return best;
}

static void add_queue_move(const SpaceTree *tree, uint64_t bytes, Text *lines)
{
    uint64_t room;
    const char drive = roomy_drive(*tree->folders[0].name, bytes, &room);
    if (drive)
        text_format(lines,
                    "%c: has %s free. To move the queue there, which stops transport meanwhile, "
                    "run in the Exchange Management Shell: "
                    "& \"$exscripts\\Move-TransportDatabase.ps1\" -QueueDatabasePath %c:\\Queue "
                    "-QueueDatabaseLoggingPath %c:\\Queue\n",
                    drive, size_phrase(room, ROUND_DOWN).text, drive, drive);
    else
        text_add(lines, "No other drive has room for the queue.\n");
}

/* True if the kind's owner names a folder in the tree, or above it, so that bpctl clean would act.
 */
static bool is_cleanable(const SpaceTree *tree, const Culprit *kind)
{
    const Span root = span_of(tree->folders[0].name);
    for (size_t i = 0; i < tree->place_count; i++)
        if (tree->places[i].culprit == kind &&
            (path_is_within(span_of(tree->places[i].path), root) ||
             path_is_within(root, span_of(tree->places[i].path))))
            return true;
    return false;
}

void space_advice_add(const SpaceReport *report, const Culprit *kind, Text *lines)
{
    const SpaceTree *tree = &report->tree;
    const SpaceFinding *finding = &tree->findings[kind - culprit_table];
    const SpaceFolder *fullest = &tree->folders[finding->fullest];
    const char *rule = kind->cleaning.rule;
    if (kind->mailbox_depth && fullest->depth == kind->mailbox_depth) {
        text_add(lines, "That is the mailbox ");
        text_add_excerpt(lines, span_of(fullest->name));
        text_add(lines, ".\n");
    }
    if (kind->tells_age)
        text_format(
            lines, "The oldest is %s old, so they have not been truncated for that long.\n",
            duration_phrase(excess_u64(wall_clock_ms(), finding->oldest) / MINUTE * MINUTE).text);
    text_format(lines, "Tonight: %s\n", kind->tonight);
    if (rule && is_cleanable(tree, kind))
        text_format(lines, "To see what would go, run: bpctl clean \"%s\" --only %s\n",
                    tree->folders[0].name, rule);
    if (strcmp(kind->id, "mail_queue") == 0 &&
        finding->bytes[SPACE_HELD] >= tree->bytes[SPACE_HELD] / 4)
        add_queue_move(tree, finding->bytes[SPACE_HELD], lines);
    text_format(lines, "For good: %s\n", kind->lasting);
    if (rule && is_cleanable(tree, kind))
        text_format(lines,
                    "To have them cleaned from now on, run: bpctl set Clean.%s.Keep 30d "
                    "Clean.%s.KeepAtLeast 3d\n",
                    rule, rule);
}
