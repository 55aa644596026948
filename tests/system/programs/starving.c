/* Linked with the service's own code by the linker's --wrap, to make its allocations fail:
   the one that FAIL_ALLOCATION numbers, and all of them while the file FAIL_WHILE exists. */
#include <stdbool.h>
#include <stdlib.h>
#include <windows.h>

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void *starving_malloc(size_t size) __asm__("__wrap_malloc");
void *starving_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *starving_realloc(void *block, size_t size) __asm__("__wrap_realloc");

static bool is_granted(void)
{
    static const char news[] = "an allocation failed\n";
    static LONG calls;
    char value[MAX_PATH];
    DWORD written;
    /* The C runtime copies the program's arguments before main, and checks none of that. */
    const LONG call = InterlockedIncrement(&calls) - (__argc + 1);
    const bool fails = (GetEnvironmentVariableA("FAIL_ALLOCATION", value, MAX_PATH) &&
                        strtol(value, NULL, 10) == call) ||
                       (GetEnvironmentVariableA("FAIL_WHILE", value, MAX_PATH) &&
                        GetFileAttributesA(value) != INVALID_FILE_ATTRIBUTES);
    if (fails)
        WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), news, sizeof news - 1, &written, NULL);
    return !fails;
}

void *starving_malloc(size_t size)
{
    return is_granted() ? real_malloc(size) : NULL;
}

void *starving_calloc(size_t count, size_t size)
{
    return is_granted() ? real_calloc(count, size) : NULL;
}

void *starving_realloc(void *block, size_t size)
{
    return is_granted() ? real_realloc(block, size) : NULL;
}
