/* The least that a walk can do: prints how many files are under a folder, and their bytes.
   With a second argument, it deletes each. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

enum { PENDING_MOST = 4096 };

static wchar_t pending[PENDING_MOST][MAX_PATH];

int main(int count, char **arguments)
{
    unsigned long long files = 0;
    unsigned long long bytes = 0;
    if (count < 2 || !MultiByteToWideChar(CP_ACP, 0, arguments[1], -1, pending[0], MAX_PATH))
        return 2;
    for (size_t waiting = 1; waiting > 0;) {
        wchar_t folder[MAX_PATH];
        wchar_t pattern[MAX_PATH];
        memcpy(folder, pending[--waiting], sizeof folder);
        (void)swprintf(pattern, MAX_PATH, L"%ls\\*", folder);
        WIN32_FIND_DATAW entry;
        HANDLE search = FindFirstFileExW(pattern, FindExInfoBasic, &entry, FindExSearchNameMatch,
                                         NULL, FIND_FIRST_EX_LARGE_FETCH);
        if (search == INVALID_HANDLE_VALUE)
            return 1;
        do {
            if (!(entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)) {
                files++;
                bytes += (unsigned long long)entry.nFileSizeHigh << 32 | entry.nFileSizeLow;
                if (count > 2 &&
                    (swprintf(pattern, MAX_PATH, L"%ls\\%ls", folder, entry.cFileName) < 0 ||
                     !DeleteFileW(pattern)))
                    return 1;
            } else if (entry.cFileName[0] != L'.' && waiting < PENDING_MOST) {
                (void)swprintf(pending[waiting++], MAX_PATH, L"%ls\\%ls", folder, entry.cFileName);
            }
        } while (FindNextFileW(search, &entry));
        FindClose(search);
    }
    printf("%llu %llu\n", files, bytes);
    return 0;
}
