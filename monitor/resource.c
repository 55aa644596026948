#include "monitor/resource.h"

const char *const level_names[LEVEL_COUNT] = {"Normal", "Medium", "High"};
const char *const action_names[ACTION_COUNT] = {"collect_garbage", "flush_dns_cache", "dehydrate"};

const ResourceInfo resources[RESOURCE_COUNT] = {
    {"DatabaseDisk", "Queue database path", KIND_DISK,
     THRESHOLD_KEYS(PercentageDatabaseDiskSpaceUsed), NO_KEY},
    {"LogDisk", "Queue database logging path", KIND_DISK,
     THRESHOLD_KEYS(PercentageDatabaseLoggingDiskSpaceUsed), NO_KEY},
    {"VersionBuckets", "Version buckets", KIND_COUNT, THRESHOLD_KEYS(VersionBuckets),
     KEY_VersionBucketsHistoryDepth},
    {"PrivateBytes", "Private bytes", KIND_MEMORY, THRESHOLD_KEYS(PercentagePrivateBytesUsed),
     KEY_PrivateBytesHistoryDepth},
    {"PhysicalMemory",
     "Physical memory load",
     KIND_MEMORY,
     {NO_KEY, NO_KEY, KEY_PercentagePhysicalMemoryUsedLimit},
     NO_KEY},
    {"BatchPoint", "Batch Point", KIND_COUNT, THRESHOLD_KEYS(BatchPoint),
     KEY_BatchPointHistoryDepth},
    {"SubmissionQueue", "Submission Queue", KIND_COUNT, THRESHOLD_KEYS(SubmissionQueue),
     KEY_SubmissionQueueHistoryDepth},
};

const SourceInfo sources[SOURCE_COUNT] = {
    {"internet", "Inbound mail submission from the Internet", LEVEL_MEDIUM, true},
    {"exchange", "Inbound mail submission from Hub Transport servers", LEVEL_HIGH, true},
    {"pickup", "Mail submission from Pickup directory", LEVEL_MEDIUM, false},
    {"replay", "Mail submission from Replay directory", LEVEL_MEDIUM, false},
    {"store", "Mail submission from Mailbox server", LEVEL_HIGH, false},
};

Resource resource_find(Span name)
{
    Resource resource = 0;
    while (resource < RESOURCE_COUNT && !span_is(name, resources[resource].name))
        resource++;
    return resource;
}

Source source_find(Span name)
{
    Source source = 0;
    while (source < SOURCE_COUNT && !span_is(name, sources[source].name))
        source++;
    return source;
}

const char *disk_path(const Config *config, Resource disk)
{
    const char *log_path = config->text[KEY_QueueDatabaseLoggingPath];
    return disk == LOG_DISK && *log_path ? log_path : config->text[KEY_QueueDatabasePath];
}

Reading reading_greater(Reading a, Reading b)
{
    if (a.state != b.state)
        return a.state > b.state ? a : b;
    return a.amount >= b.amount ? a : b;
}
