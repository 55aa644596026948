/* The input is a line that a server reports as a message's files, and then a spool's names, one to
   a line. No more wait than were reported or listed, and all are forgotten once they have gone. */
#include "monitor/senders/followed.h"
#include "tests/fuzz/fuzz.h"

void fuzz(Span input)
{
    static Followed followed;
    static Accounts accounts = {.count = 1};
    const Span reported = span_cut(&input, "\n");
    size_t listed = 0;
    followed_add(&followed, reported, 0, provenance_of(1, ADDRESS_NEW), DAY);
    REQUIRE(followed.count <= (reported.size + 1) / 7);
    for (; input.size > 0; listed++)
        followed_list(&followed, span_cut(&input, "\n"));
    followed_end_count(&followed, &accounts, DAY);
    REQUIRE(accounts.all->files.waiting <= (double)min_u64(listed, followed.count));
    for (unsigned i = 0; i < 3; i++)
        followed_end_count(&followed, &accounts, DAY);
    REQUIRE(followed.count == 0 && accounts.all->files.waiting == 0);
}
