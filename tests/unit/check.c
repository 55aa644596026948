#include "tests/unit/check.h"

void check_has(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text, part) != NULL) == wanted)
        return;
    print_error("\"%s\" %s be in:\n%s\n", part, wanted ? "should" : "should not", text);
    _fail(file, line);
}

void check_row(bool holds, const char *condition, const char *row, const char *file, int line)
{
    if (holds)
        return;
    print_error("%s is false for \"%s\"\n", condition, row);
    _fail(file, line);
}

const Config *kept(Config *config)
{
    static Config *last;
    config_free(last);
    last = config;
    if (!config)
        abort();
    return config;
}

const Config *settings(const char *pairs)
{
    const Config *config = kept(config_from_pairs(pairs));
    assert_string_equal(config->errors.lines, "");
    /* A misspelt key would otherwise leave the test running on a default. */
    for (Span rest = span_of(pairs); rest.size > 0;) {
        Span pair = span_cut(&rest, "|");
        assert_row(key_find(span_cut(&pair, "=")) != NO_KEY, pairs);
    }
    return config;
}

Reading reading_at(Resource resource, uint64_t value)
{
    const bool is_count = resources[resource].kind == KIND_COUNT;
    const uint64_t unit = is_count || resource == PHYSICAL_MEMORY ? 1 : GB;
    return (Reading){
        .state = READING_TAKEN, .amount = value * unit, .size = is_count ? 0 : 100 * unit};
}

Sample calm_sample(void)
{
    Sample sample = {.kind = STEP_INTERVAL};
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        sample.readings[resource] = reading_at(resource, 0);
    return sample;
}

void step_with(Snapshot *snapshot, Resource resource, uint64_t value)
{
    Sample sample = calm_sample();
    sample.readings[resource] = reading_at(resource, value);
    policy_step(&snapshot->state, snapshot->config, &sample);
}
