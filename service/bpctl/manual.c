#include "service/bpctl/manual.h"

#include "config/installation.h"

Path manual_page(const char *name)
{
    Path path;
    Text text = TEXT_ON(path.text);
    path_beside_program(&text, MANUAL_FOLDER_NAME);
    text_format(&text, "\\%s.html", name);
    return path;
}
