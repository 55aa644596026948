#include "config/win32/place.h"

#include "config/win32/system.h"

enum { TICKS_PER_MS = 10000 };
#define MS_FROM_1601_TO_1970 UINT64_C(11644473600000)

static void add_name(Text *text, COMPUTER_NAME_FORMAT format)
{
    wchar_t name[256];
    DWORD size = COUNT_OF(name);
    if (GetComputerNameExW(format, name, &size))
        text_add_wide(text, name);
}

void place_add_name(Text *text)
{
    add_name(text, ComputerNameDnsHostname);
}

void place_add_all_names(Text *text)
{
    static const COMPUTER_NAME_FORMAT formats[] = {ComputerNameNetBIOS,
                                                   ComputerNameDnsHostname,
                                                   ComputerNameDnsFullyQualified,
                                                   ComputerNamePhysicalNetBIOS,
                                                   ComputerNamePhysicalDnsHostname,
                                                   ComputerNamePhysicalDnsFullyQualified};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        add_name(text, formats[i]);
        text_add(text, ",");
    }
}

int32_t place_offset_minutes(uint64_t unix_ms)
{
    const uint64_t ticks = (unix_ms + MS_FROM_1601_TO_1970) * TICKS_PER_MS;
    FILETIME time = {(DWORD)ticks, (DWORD)(ticks >> 32)};
    SYSTEMTIME utc;
    SYSTEMTIME local;
    if (!FileTimeToSystemTime(&time, &utc) ||
        !SystemTimeToTzSpecificLocalTime(NULL, &utc, &local) ||
        !SystemTimeToFileTime(&local, &time))
        return 0;
    return (int32_t)(((int64_t)filetime_to_unix_ms(time) - (int64_t)unix_ms) / (int64_t)MINUTE);
}
