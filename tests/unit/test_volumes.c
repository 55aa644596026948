#include "monitor/rules/volumes.h"
#include "tests/unit/check.h"

static KnownVolumes known;

static const char *doubt_of(const char *folder, Volume seen)
{
    static char buffer[NOTE_SIZE];
    Text doubt = TEXT_ON(buffer);
    known_volumes_check(&known, folder, &seen, &doubt);
    return buffer;
}

TEST(a_folder_keeps_its_first_volume)
{
    known_volumes_keep(&known, NULL);
    assert_string_equal(doubt_of("C:\\mnt\\q", (Volume){"C:\\mnt", 7}), "");
    assert_has(doubt_of("c:\\MNT\\q\\", (Volume){"C:", 1}),
               "has left its volume C:\\mnt, so C: is");
    assert_has(doubt_of("C:\\mnt\\q", (Volume){"C:\\mnt", 8}),
               "C:\\mnt is not the volume that held");
    assert_string_equal(doubt_of("C:\\mnt\\q", (Volume){"C:\\mnt", 0}), "");
    assert_string_equal(doubt_of("C:\\mnt\\q", (Volume){"C:\\mnt", 7}), "");
}

TEST(a_late_mount_or_serial_is_learnt)
{
    known_volumes_keep(&known, NULL);
    assert_string_equal(doubt_of("C:\\mnt\\q", (Volume){"C:", 1}), "");
    assert_string_equal(doubt_of("C:\\mnt\\q", (Volume){"C:\\mnt", 0}), "");
    assert_string_equal(doubt_of("C:\\mnt\\q", (Volume){"C:\\mnt", 7}), "");
    assert_has(doubt_of("C:\\mnt\\q", (Volume){"C:\\mnt", 8}), "is not the volume");
    assert_has(doubt_of("C:\\mnt\\q", (Volume){"C:\\mnt2", 9}), "has left");
}

TEST(the_file_keeps_only_watched_folders)
{
    static const char saved[] = "BackPressure volumes 1\r\nD:\\Queue\tD:\t4294967295\r\n";
    known_volumes_keep(&known, NULL);
    doubt_of("E:\\Old", (Volume){"E:", 2});
    doubt_of("D:\\Queue", (Volume){"D:", UINT32_MAX});
    known_volumes_keep(&known, settings("QueueDatabasePath=D:\\Queue"));
    Text text = SCRATCH(200);
    known_volumes_write(&known, &text);
    assert_string_equal(text.data, saved);

    known_volumes_keep(&known, NULL);
    text_add(&text, "E:\\Old\tE:");
    known_volumes_read(&known, span_of(text.data));
    assert_int_equal(known.count, 1);
    assert_has(doubt_of("D:\\Queue", (Volume){"D:", 3}), "is not the volume");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_keeps_its_first_volume),
        cmocka_unit_test(a_late_mount_or_serial_is_learnt),
        cmocka_unit_test(the_file_keeps_only_watched_folders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
