#include "config/flatten.h"

#include <stdlib.h>
#include <string.h>

void config_write_entry(Text *text, Key key, const char *value)
{
    text_format(text, "<add key=\"%s\" value=\"", keys[key].name);
    for (; *value; value++)
        if (strchr("&<>\"", *value))
            text_format(text, "&#%d;", *value);
        else
            text_add_span(text, (Span){value, 1});
    text_add(text, "\" />");
}

char *config_flatten(const Config *config)
{
    size_t capacity = 256;
    for (Key key = 0; key < KEY_COUNT; key++)
        capacity += 128 + strlen("&#38;") * strlen(config->text[key]);
    char *buffer = malloc(capacity);
    if (!buffer)
        return NULL;
    Text text = text_on(buffer, capacity);
    text_add(&text, "<configuration>\r\n  <appSettings>\r\n");
    for (Key key = 0; key < KEY_COUNT; key++)
        if (config_is_set(config, key) && key != KEY_BaseConfigFile) {
            text_add(&text, "    ");
            config_write_entry(&text, key, config->text[key]);
            text_add(&text, "\r\n");
        }
    text_add(&text, "  </appSettings>\r\n</configuration>\r\n");
    return buffer;
}
