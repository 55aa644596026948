/* The top of the page: whether mail is flowing, why not, and what to do. */
#include "monitor/wording/exchange_words.h"
#include "monitor/wording/page_parts.h"

#include <string.h>

#define EACH_FIELD(value, list, name)                                                              \
    for (const char *(value) = field_list_next(list, name, NULL); (value);                         \
         (value) = field_list_next(list, name, value))

typedef struct {
    const char *tone;
    const char *words;
} Headline;

static bool is_blocked(const Page *page)
{
    EACH_FIELD(summary, page->explain, "summary")
    {
        if (span_starts(span_of(summary), "No mail can pass"))
            return true;
    }
    return false;
}

/* Exchange acts on its own level, and not on ours. */
static bool is_obeyed(const Page *page)
{
    EACH_FIELD(enforcer, page->status, "enforcer")
    {
        if (strcmp(enforcer, "exchange") != 0)
            return page_status_is(page, NULL, "enforce", "true");
    }
    return false;
}

static Headline headline_of_service(const Page *page)
{
    const bool refuses = page_status_is(page, "internet", "action", "reject");
    const bool refuses_all = page_status_is(page, "exchange", "action", "reject");
    if (is_blocked(page))
        return (Headline){"bad", "No mail can pass"};
    if (refuses && is_obeyed(page))
        return (Headline){"bad", refuses_all ? "All mail is refused" : "Internet mail is refused"};
    if (page_status_is(page, EXCHANGE_SCOPE, "level", "High") ||
        page_status_is(page, EXCHANGE_SCOPE, "level", "Medium"))
        return (Headline){"bad", "Exchange reports back pressure"};
    if (!page_status_is(page, NULL, "monitoring", "true"))
        return (Headline){"warn", "Mail is not guarded: monitoring is off"};
    if (*page_status(page, "override", "remaining_ms"))
        return (Headline){"warn", "Mail is flowing, under an override"};
    if (refuses)
        return (Headline){"warn", "Mail would be refused, but that is not enforced"};
    if (!*page_status(page, NULL, "enforcer") || !page_status_is(page, NULL, "enforce", "true"))
        return (Headline){"warn", "No mail is refused, but nothing is enforced"};
    if (page_status_is(page, "internet", "action", "delay") && is_obeyed(page))
        return (Headline){"warn", "Mail is flowing, with a delay"};
    if (!page_status_is(page, NULL, "health", "OK"))
        return (Headline){"warn", "No mail is refused, but something needs attention"};
    return (Headline){"ok", "Mail is flowing"};
}

static Headline headline_of_record(const PageWeek *week)
{
    const Recorded *last = &week->history.last;
    if (!week->clock.has_row)
        return (Headline){"idle", "Nothing is known"};
    if (week->last.override)
        return (Headline){"warn", "At the last record, an override accepted all mail"};
    if (last->refuses_at != LEVEL_NORMAL && last->unenforced)
        return (Headline){"warn", "At the last record, mail would have been refused"};
    if (last->refuses_at != LEVEL_NORMAL)
        return (Headline){"bad", last->refuses_at == LEVEL_HIGH
                                     ? "At the last record, all mail was refused"
                                     : "At the last record, Internet mail was refused"};
    if (last->delay_ms > 0 && !last->unenforced)
        return (Headline){"warn", "At the last record, mail was delayed"};
    return (Headline){"idle", "At the last record, no mail was refused"};
}

static Headline headline_of(const Page *page)
{
    return page_has_service(page) ? headline_of_service(page) : headline_of_record(page->week);
}

const char *page_headline(const Page *page)
{
    return headline_of(page).words;
}

/* A titled list, which is left out if it gets no item. */
typedef struct {
    Text *html;
    const char *title;
    bool is_open;
} Block;

static Text *begin_item(Block *block)
{
    if (!block->is_open)
        text_format(block->html, "<div><h3>%s</h3><ul>", block->title);
    block->is_open = true;
    text_add(block->html, "<li>");
    return block->html;
}

static void end_block(const Block *block)
{
    if (block->is_open)
        text_add(block->html, "</ul></div>");
}

/* The service gives the time in a cause in UTC. */
static void add_cause(const Page *page, const char *cause, Text *html)
{
    const char *since = strstr(cause, ", since ");
    Span rest = span_of(since ? since + strlen(", since ") : "");
    const char *stamp = rest.data;
    uint64_t time;
    if (!span_to_time(span_cut(&rest, "."), &time)) {
        page_add_text(html, cause);
        return;
    }
    page_add_span(html, (Span){cause, (size_t)(stamp - cause)});
    text_format(html, "%s.", page_time(page, time, TIME_SHORT).text);
    page_add_span(html, rest);
}

static void write_advice(const Page *page, Text *html)
{
    Block why = {.html = html, .title = "Why"};
    EACH_FIELD(cause, page->explain, "cause")
    {
        add_cause(page, cause, begin_item(&why));
    }
    /* Beside causes, the findings would repeat them. The first finding is the level. */
    const char *level = why.is_open ? NULL : field_list_next(page->status, "finding", NULL);
    for (const char *it = level; it && (it = field_list_next(page->status, "finding", it));)
        page_add_text(begin_item(&why), it);
    end_block(&why);

    Block cure = {.html = html, .title = "What to do"};
    EACH_FIELD(remedy, page->explain, "remedy")
    {
        page_add_text(begin_item(&cure), remedy);
    }
    EACH_FIELD(remedy, page->explain, "partial_remedy")
    {
        page_add_text(begin_item(&cure), remedy);
    }
    EACH_FIELD(name, page->status, "resource")
    {
        if (page_status_is(page, name, "medium_soon", "true") && *page_status(page, name, "path")) {
            text_add(begin_item(&cure), "Free space on ");
            page_add_text(html, page_status(page, name, "volume"));
            text_format(
                html,
                " within about %s, when it reaches Medium. <code>bpctl space</code> shows what "
                "grew.",
                duration_phrase(field_list_number(page->status, name, "medium_in_ms")).text);
            break;
        }
    }
    if (!cure.is_open && !*page_status(page, NULL, "enforcer"))
        text_add(begin_item(&cure), "Run <code>bpctl setup</code> to connect the mail server.");
    else if (!cure.is_open && why.is_open)
        text_add(begin_item(&cure), "Run <code>bpctl explain</code> on the server.");
    end_block(&cure);
}

static void write_last_row(const Page *page, Text *html)
{
    const PageWeek *week = page->week;
    text_add(html, "<p>This comes from the record alone, not from a running service, so it does "
                   "not say what is happening now.");
    if (week->clock.has_row)
        text_format(html, " The last row is from %s.",
                    page_time(page, week->last.time, TIME_FULL).text);
    text_add(html, "</p><div class=advice>");
    Block why = {.html = html, .title = "Why"};
    for (size_t i = 0; i < week->catalog.count; i++)
        if (week->history.last.causes[i]) {
            page_add_text(begin_item(&why), week->catalog.series[i].name);
            text_add(html, " was above Normal.");
        }
    end_block(&why);
    Block cure = {.html = html, .title = "What to do"};
    text_add(begin_item(&cure), "Run <code>bpctl explain</code> on the server. If the service is "
                                "stopped, run <code>sc.exe start BackPressure</code>.");
    end_block(&cure);
}

void page_write_verdict(const Page *page, Text *html)
{
    const Headline headline = headline_of(page);
    text_format(html, "<section class='verdict %s'><h1><i></i>%s</h1>", headline.tone,
                headline.words);
    if (page_has_service(page)) {
        EACH_FIELD(summary, page->explain, "summary")
        {
            text_add(html, "<p>");
            page_add_text(html, summary);
            text_add(html, "</p>");
        }
        text_add(html, "<div class=advice>");
        write_advice(page, html);
    } else {
        write_last_row(page, html);
    }
    text_add(html, "</div></section>\n");
}
