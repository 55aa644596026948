/* The input is a journal, and then the note of an entry, which must read back. */
#include "monitor/trace/journal.h"
#include "tests/fuzz/fuzz.h"

void fuzz(Span input)
{
    static Journal journal;
    journal_read(input, &journal);
    for (size_t i = 1; i < journal.count; i++)
        REQUIRE(journal.entries[i - 1].number <= journal.entries[i].number);
    char line[JOURNAL_LINE_SIZE];
    journal_write_line(&(JournalEntry){7, DAY, ENTRY_FAULT, .causes = span_of(""), .note = input},
                       line);
    journal_read((Span){line, sizeof line}, &journal);
    REQUIRE(journal.count == 1 && journal.bad_line == 0 && journal.entries[0].number == 7);
}
