/* The input is a census. A tree never grows by more than it holds. */
#include "monitor/space/census.h"
#include "tests/fuzz/fuzz.h"

void fuzz(Span input)
{
    static Census census;
    static SpaceTree tree;
    bool is_right = true;
    while (is_right && input.size > 0)
        is_right = !census_read_line(&census, span_cut(&input, "\n"));
    REQUIRE(space_add_folder(&tree, 0, span_of("D:")) && space_add_folder(&tree, 0, span_of("a")));
    space_add_file(&tree, 1, span_of("b"), GB, 0);
    if (is_right && census.is_whole && census_compare(&census, &tree))
        REQUIRE(tree.bytes[SPACE_GREW] <= GB);
    census_free(&census);
    space_free(&tree);
}
