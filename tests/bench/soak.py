"""Real intervals of 50 ms and as many connections: SOAK_INTERVALS, or 100,000, which takes 85 minutes."""
import os
from contextlib import closing

from harness.soak import Soak

CYCLE = 1000


def soak(wine):
    total = int(os.environ.get("SOAK_INTERVALS", 100 * CYCLE))
    with closing(Soak(wine)) as run:
        for done in range(0, total, CYCLE):
            goal = min(done + CYCLE, total)
            run.cycle(goal, goal)
            usage = run.usage()
            print(f"{run.intervals():7} intervals, {run.connections:7} connections, {len(run.hook.alerts):4} alerts: "
                  f"{usage['handles']} handles, {usage['threads']} threads, {usage['private'] // 1024} KB private")
