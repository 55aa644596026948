"""100,000 real intervals of 50 ms and 100,000 connections, which takes 85 minutes."""
from contextlib import closing

from harness.soak import Soak


def soak(wine):
    with closing(Soak(wine)) as run:
        for cycle in range(1, 101):
            usage = run.cycle(1000 * cycle, 1000 * cycle)
            if cycle == 1 or cycle % 10 == 0:
                print(f"{run.intervals():7} intervals, {run.connections:7} connections: {usage['handles']} handles, "
                      f"{usage['threads']} threads, {usage['private'] // 1024} KB private")
