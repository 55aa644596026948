/* Splitting a trace's lines, and reading its header. */
#pragma once

#include "monitor/trace/trace.h"

/* Gives TRACE_NO_ROW for a header, and for a line that may stand above one. */
TraceResult trace_read_header(TraceReader *reader, Span line, Text *message);
