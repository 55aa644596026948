/* The entry points that Windows Installer calls, as SYSTEM. */
#include "msi/setup.h"

#include <msiquery.h>

enum { DATA_SIZE = 4 * PATH_SIZE };

/* Adds the folder from CustomActionData, and returns what follows it. */
static Span read_data(MSIHANDLE install, Text *data, Text *folder)
{
    wchar_t value[DATA_SIZE];
    DWORD size = COUNT_OF(value);
    if (MsiGetPropertyW(install, L"CustomActionData", value, &size) == ERROR_SUCCESS)
        text_add_wide(data, value);
    Span rest = span_of(data->data);
    text_add_span(folder, span_cut(&rest, "|"));
    return rest;
}

static void show_error(MSIHANDLE install, const char *problem)
{
    const MSIHANDLE record = MsiCreateRecord(1);
    /* As a field, so that brackets in a path are not taken for properties. */
    MsiRecordSetStringW(record, 0, L"BackPressure: [1]");
    MsiRecordSetStringW(record, 1, wide(problem).text);
    MsiProcessMessage(install, INSTALLMESSAGE_INFO, record);
    MsiProcessMessage(install, INSTALLMESSAGE_ERROR, record);
    MsiCloseHandle(record);
}

__declspec(dllexport) UINT __stdcall Configure(MSIHANDLE install)
{
    char data_buffer[DATA_SIZE], folder_buffer[PATH_SIZE], problem_buffer[PATH_SIZE];
    Text data = TEXT_ON(data_buffer);
    Text folder = TEXT_ON(folder_buffer);
    Text problem = TEXT_ON(problem_buffer);
    Span rest = read_data(install, &data, &folder);
    Span values[PROPERTY_COUNT];
    for (size_t i = 0; i < PROPERTY_COUNT; i++)
        values[i] = span_trim(span_cut(&rest, "|"));
    if (folder.size == 0 || rest.size > 0 || data.cut)
        text_add(&problem, "A property is too long, or contains the character |.");
    else if (create_config(folder.data, values, &problem) &&
             create_state_folder(folder.data, &problem) &&
             register_event_sources(folder.data, &problem) && harden_service(&problem))
        return ERROR_SUCCESS;
    show_error(install, problem.data);
    return ERROR_INSTALL_FAILURE;
}

__declspec(dllexport) UINT __stdcall Unconfigure(MSIHANDLE install)
{
    char data_buffer[DATA_SIZE], folder_buffer[PATH_SIZE];
    Text data = TEXT_ON(data_buffer);
    Text folder = TEXT_ON(folder_buffer);
    read_data(install, &data, &folder);
    unregister_event_sources();
    if (folder.size > 0)
        remove_state(folder.data);
    return ERROR_SUCCESS;
}
