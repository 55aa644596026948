#include "config/base/smtp_reply.h"

bool smtp_reply_line(Span line, ReplyLine *reply)
{
    uint64_t code;
    if (line.size < 3 || !span_to_number((Span){line.data, 3}, &code) || code < 200 || code > 599)
        return false;
    *reply = (ReplyLine){(unsigned)code, line.size == 3 || line.data[3] != '-',
                         span_skip(line, min_u64(line.size, 4))};
    return true;
}
