/* Least squares, for what part of each of a few senders' mail stays in the queue. */
#pragma once

#include <stddef.h>

enum { FIT_SEATS = 6, FIT_SETS = 1 << FIT_SEATS };

/* Moving means of the products of the senders' flows, x, and the queue's rise, y. All zeros at
 * first. */
typedef struct {
    double xx[FIT_SEATS][FIT_SEATS], xy[FIT_SEATS], yy;
} Moments;

typedef struct {
    double parts[FIT_SEATS]; /* 0 outside its set */
    double misfit;           /* the root of the mean square */
} Fit;

/* `weight` is this step's share of the means. */
void fit_add(Moments *moments, const double flows[FIT_SEATS], double rise, double weight);
/* Empties a seat, and takes so much of its flow out of the past rise. */
void fit_vacate(Moments *moments, size_t seat, double part);

/* A set has a bit for each seat. This has all of its mail stay, and none of the others'. */
Fit fit_whole(const Moments *moments, unsigned set);
/* This has whatever part of each one's stay, from a tenth, fits best. */
Fit fit_partly(const Moments *moments, unsigned set);
/* The misfit that chance alone would give it, since it is chance which messages stay. */
double fit_chance(const Moments *moments, const Fit *fit);
