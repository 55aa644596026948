#include "config/installation.h"
#include "service/setup/win32/access.h"
#include "tests/unit/check.h"

#include <sddl.h>

static bool may_read(const wchar_t *sddl)
{
    PSECURITY_DESCRIPTOR descriptor;
    PACL list = NULL;
    BOOL present, defaulted;
    assert_true(ConvertStringSecurityDescriptorToSecurityDescriptorW(sddl, SDDL_REVISION_1,
                                                                     &descriptor, NULL));
    assert_true(GetSecurityDescriptorDacl(descriptor, &present, &list, &defaulted));
    const bool may = access_list_admits_service(list, FILE_GENERIC_READ);
    LocalFree(descriptor);
    return may;
}

TEST(the_service_reads_by_its_own_sid_or_a_group_unless_it_is_denied_first)
{
    assert_false(may_read(L"D:P(A;;FA;;;SY)(A;;FA;;;BA)(A;;FA;;;NS)"));
    assert_true(may_read(L"D:P(A;;FA;;;SY)(A;;0x1200a9;;;BU)"));
    assert_true(may_read(L"D:P(A;;GR;;;" SERVICE_SID L")"));
    assert_false(may_read(L"D:P(A;OICIIO;FA;;;AU)"));
    assert_false(may_read(L"D:P(A;;0x100080;;;WD)"));
    assert_false(may_read(L"D:P(D;;0x1;;;LS)(A;;FA;;;WD)"));
    assert_true(may_read(L"D:P(D;;0x2;;;LS)(A;;FA;;;WD)"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_service_reads_by_its_own_sid_or_a_group_unless_it_is_denied_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
