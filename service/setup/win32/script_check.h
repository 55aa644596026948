/* Has Windows' own script engines compile a script, without running any of it. */
#pragma once

#include "service/setup/handler_file.h"

typedef enum { SCRIPT_SOUND, SCRIPT_FAULTY, SCRIPT_NO_ENGINE } ScriptVerdict;

/* With SCRIPT_FAULTY it adds the line and the engine's words to `why`. */
ScriptVerdict script_check(Span file, Language language, Text *why);
