/* The two ways to run the engine. Each returns the process's exit code. */
#pragma once

#include "service/host/engine.h"

#define SERVICE_NAME L"BackPressure"

/* EXIT_USAGE if the service manager did not start this process. */
ExitCode host_as_service(EngineOptions *options);
ExitCode host_in_console(EngineOptions *options);
