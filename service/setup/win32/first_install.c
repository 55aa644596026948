#include "service/setup/win32/first_install.h"

#include "service/setup/win32/survey.h"

bool setup_first_install(const char *config_path, Text *log)
{
    Survey *survey = survey_make(config_path, NULL, NULL, log);
    const bool written = survey && survey_commit(survey, true, log);
    if (written)
        survey_describe(survey, log);
    else
        text_add(log, "\n");
    survey_free(survey);
    return written;
}
