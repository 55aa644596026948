#include "monitor/senders/fit.h"

#include <math.h>

/* With less, a sender's mail is taken to leave. */
#define PART_LEAST 0.1
/* Flows that are exactly in step have no one solution. This draws them to equal parts. */
#define RIDGE 1e-7

#define EACH_SEAT(seat, set)                                                                       \
    for (size_t seat = 0; (seat) < FIT_SEATS; (seat)++)                                            \
        if ((set) >> (seat)&1)

void fit_add(Moments *moments, const double flows[FIT_SEATS], double rise, double weight)
{
    moments->yy += (rise * rise - moments->yy) * weight;
    for (size_t i = 0; i < FIT_SEATS; i++) {
        moments->xy[i] += (flows[i] * rise - moments->xy[i]) * weight;
        for (size_t j = 0; j < FIT_SEATS; j++)
            moments->xx[i][j] += (flows[i] * flows[j] - moments->xx[i][j]) * weight;
    }
}

void fit_vacate(Moments *moments, size_t seat, double part)
{
    moments->yy += part * (part * moments->xx[seat][seat] - 2 * moments->xy[seat]);
    for (size_t i = 0; i < FIT_SEATS; i++) {
        moments->xy[i] -= part * moments->xx[i][seat];
        moments->xx[i][seat] = moments->xx[seat][i] = 0;
    }
    moments->xy[seat] = 0;
}

/* What is left of a seat's xy, once the fit has explained its share. */
static double rest_of(const Moments *moments, const Fit *fit, size_t seat)
{
    double rest = moments->xy[seat];
    for (size_t i = 0; i < FIT_SEATS; i++)
        rest -= moments->xx[seat][i] * fit->parts[i];
    return rest;
}

static Fit measured(const Moments *moments, Fit fit, unsigned set)
{
    double square = moments->yy;
    EACH_SEAT (seat, set)
        square -= fit.parts[seat] * (moments->xy[seat] + rest_of(moments, &fit, seat));
    fit.misfit = sqrt(fmax(0, square));
    return fit;
}

static Fit alike(unsigned set, double part)
{
    Fit fit = {0};
    EACH_SEAT (seat, set)
        fit.parts[seat] = part;
    return fit;
}

Fit fit_whole(const Moments *moments, unsigned set)
{
    return measured(moments, alike(set, 1), set);
}

static double bounded(double part)
{
    return fmin(1, fmax(PART_LEAST, part));
}

static Fit best_alike(const Moments *moments, unsigned set)
{
    double xx = 0, xy = 0;
    EACH_SEAT (i, set) {
        xy += moments->xy[i];
        EACH_SEAT (j, set)
            xx += moments->xx[i][j];
    }
    return alike(set, xx > 0 ? bounded(xy / xx) : 1);
}

/* Gauss-Jordan, for the step that takes the free seats to their best parts. */
static void solve(const Moments *moments, const Fit *from, unsigned free, double steps[FIT_SEATS])
{
    double rows[FIT_SEATS][FIT_SEATS];
    EACH_SEAT (i, free) {
        steps[i] = rest_of(moments, from, i);
        EACH_SEAT (j, free)
            rows[i][j] = moments->xx[i][j];
        rows[i][i] += RIDGE * (1 + rows[i][i]);
    }
    EACH_SEAT (pivot, free)
        EACH_SEAT (i, free & ~(1U << pivot)) {
            const double factor = rows[i][pivot] / rows[pivot][pivot];
            steps[i] -= factor * steps[pivot];
            EACH_SEAT (j, free)
                rows[i][j] -= factor * rows[pivot][j];
        }
    EACH_SEAT (i, free)
        steps[i] /= rows[i][i];
}

/* It goes towards the best parts, and each that meets its bound on the way is left there. */
Fit fit_partly(const Moments *moments, unsigned set)
{
    Fit fit = best_alike(moments, set);
    for (unsigned free = set; free != 0;) {
        double steps[FIT_SEATS], way = 1;
        unsigned stopped = free;
        solve(moments, &fit, free, steps);
        EACH_SEAT (seat, free) {
            const double room = bounded(fit.parts[seat] + steps[seat]) - fit.parts[seat];
            if (fabs(room) + RIDGE < way * fabs(steps[seat])) {
                way = room / steps[seat];
                stopped = 1U << seat;
            }
        }
        EACH_SEAT (seat, free)
            fit.parts[seat] += way * steps[seat];
        free &= ~stopped;
    }
    return measured(moments, fit, set);
}

double fit_chance(const Moments *moments, const Fit *fit)
{
    double variance = 0;
    for (size_t seat = 0; seat < FIT_SEATS; seat++)
        variance += fit->parts[seat] * (1 - fit->parts[seat]) * sqrt(moments->xx[seat][seat]);
    return sqrt(fmax(0, variance));
}
