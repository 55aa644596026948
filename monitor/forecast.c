#include "monitor/forecast.h"

#include <math.h>

/* A trend is believed no further ahead than this many times its window. So a burst is not taken
   for a fill until it has used a good part of the headroom. */
#define REACH 2.5

/* A little over a day, so that a daily truncation is remembered at the next. */
#define MEMORY (26 * HOUR)

enum { QUARTER = WINDOW_BUCKETS / 4 };

/* 4, 6, 8, 12, 16...: at 2 s, windows from 2 minutes to 27 hours. */
static uint32_t bucket_length(size_t window)
{
    return (window % 2 ? 6U : 4U) << window / 2;
}

static double median_of_four(const double *v)
{
    const double least = fmin(fmin(v[0], v[1]), fmin(v[2], v[3]));
    const double most = fmax(fmax(v[0], v[1]), fmax(v[2], v[3]));
    return (v[0] + v[1] + v[2] + v[3] - least - most) / 2;
}

/* Compares the medians of the four quarters. A step or a spike raises only one from the last. */
static void fit(Window *window, double quarter_length)
{
    double rise[3];
    for (size_t i = 0; i < 3; i++)
        rise[i] = median_of_four(window->means + (i + 1) * QUARTER) -
                  median_of_four(window->means + i * QUARTER);
    const double least = fmin(rise[0], fmin(rise[1], rise[2]));
    const double most = fmax(rise[0], fmax(rise[1], rise[2]));
    const double middle = rise[0] + rise[1] + rise[2] - least - most;
    const double gain = fmin(rise[1] - rise[0], rise[2] - rise[1]);
    window->speed = window->acceleration = 0;
    if (least <= 0 || least < most / 4 || rise[2] < middle * 0.75)
        return;
    /* The last rise is centred a quarter before now. */
    window->speed = (gain > 0 ? rise[2] + gain : middle) / quarter_length;
    window->acceleration = fmax(gain, 0) / quarter_length / quarter_length;
}

static void add_reading(Window *window, uint32_t length, double amount)
{
    window->sum += amount;
    if (++window->count < length)
        return;
    for (size_t i = 1; i < WINDOW_BUCKETS; i++)
        window->means[i - 1] = window->means[i];
    window->means[WINDOW_BUCKETS - 1] = window->sum / length;
    window->sum = window->count = 0;
    window->filled += window->filled < WINDOW_BUCKETS;
    if (window->filled == WINDOW_BUCKETS)
        fit(window, (double)length * QUARTER);
}

typedef struct {
    double intervals; /* INFINITY if no window gives an estimate */
    double speed;
} Estimate;

static Estimate soonest(const Forecast *forecast, double headroom)
{
    Estimate best = {INFINITY, 0};
    for (size_t i = 0; i < WINDOW_COUNT; i++) {
        const Window *window = &forecast->windows[i];
        const double speed = window->speed;
        if (speed <= 0)
            continue;
        const double intervals =
            2 * headroom / (speed + sqrt(speed * speed + 2 * window->acceleration * headroom));
        if (intervals <= REACH * WINDOW_BUCKETS * bucket_length(i) && intervals < best.intervals)
            best = (Estimate){intervals, speed};
    }
    return best;
}

/* A tooth ends when half of its rise has been given back. */
static void follow_teeth(Forecast *forecast, double speed, double medium)
{
    Tooth *tooth = &forecast->rising;
    const double now = forecast->smoothed;
    if (forecast->steps % (MEMORY / forecast->interval) == 0) {
        forecast->harmless[1] = forecast->harmless[0];
        forecast->harmless[0] = (Tooth){0};
    }
    tooth->top = fmax(tooth->top, now);
    tooth->speed = fmax(tooth->speed, speed);
    if (now >= (tooth->bottom + tooth->top) / 2)
        return;
    if (tooth->top < medium && tooth->speed > 0 && tooth->top > forecast->harmless[0].top)
        forecast->harmless[0] = *tooth;
    *tooth = (Tooth){now, now, 0};
}

/* Teeth vary, so one may be somewhat higher and faster than the one remembered. */
static bool resembles(const Tooth *tooth, double now, double speed, double medium)
{
    const double margin = fmin((tooth->top - tooth->bottom) / 3, (medium - tooth->top) / 2);
    return now <= tooth->top + margin && speed <= 2 * tooth->speed;
}

bool forecast_step(Forecast *forecast, const Config *config, const ResourceState *it)
{
    const uint64_t interval = config->number[KEY_ResourceMonitoringInterval];
    const uint64_t horizon = config->number[KEY_ForecastWarningInterval];
    const double amount = (double)it->reading.amount;
    const double medium = (double)it->thresholds.amount[MARK_MEDIUM];
    const uint64_t size = it->has_value ? it->reading.size : 0;
    if (size != forecast->size || interval != forecast->interval)
        *forecast = (Forecast){
            .size = size, .interval = interval, .smoothed = amount, .rising = {amount, amount, 0}};
    if (size == 0)
        return false;

    forecast->steps++;
    forecast->smoothed += (amount - forecast->smoothed) / 8;
    for (size_t i = 0; i < WINDOW_COUNT; i++)
        add_reading(&forecast->windows[i], bucket_length(i), amount);
    const double now = forecast->smoothed;
    const Estimate estimate = soonest(forecast, fmax(medium - now, 0));
    if (amount >= medium)
        forecast->rising.top = fmax(forecast->rising.top, amount);
    follow_teeth(forecast, estimate.speed, medium);

    forecast->has_estimate = estimate.speed > 0 && it->level == LEVEL_NORMAL && amount < medium;
    forecast->medium_in_ms =
        forecast->has_estimate ? (uint64_t)(estimate.intervals * (double)interval) : 0;
    forecast->is_near = forecast->has_estimate && forecast->medium_in_ms < horizon &&
                        !resembles(&forecast->harmless[0], now, estimate.speed, medium) &&
                        !resembles(&forecast->harmless[1], now, estimate.speed, medium);
    const bool is_news = forecast->is_near && forecast->steps >= forecast->quiet_from;
    if (forecast->is_near)
        forecast->quiet_from = forecast->steps + horizon / interval + 2;
    return is_news;
}

void forecast_step_all(Forecast forecasts[RESOURCE_COUNT], const Config *config, const State *state,
                       bool disks_share_volume, bool is_due[RESOURCE_COUNT])
{
    const ResourceState *all = state->resources;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        is_due[resource] = (resource < DISK_COUNT || resource == PRIVATE_BYTES) &&
                           forecast_step(&forecasts[resource], config, &all[resource]);
    const bool log_is_first = all[LOG_DISK].thresholds.amount[MARK_MEDIUM] <
                              all[DATABASE_DISK].thresholds.amount[MARK_MEDIUM];
    if (disks_share_volume)
        is_due[log_is_first ? DATABASE_DISK : LOG_DISK] = false;
}
