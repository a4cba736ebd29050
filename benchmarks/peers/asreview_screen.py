"""ASReview's default model, screening a pile.

asreview_screen.py RECORDS.csv PRIORS [STEPS]

PRIORS is JSON: lists of the rows that are judged at the start. For each list it prints a line of JSON with the rows
in the order in which they were read, until 95% of the included are found or for STEPS, and the seconds of each cycle.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle
from asreview.models.models import get_ai_config


def screen(cycle, vectors, labels, read, steps):
    """The loop of `asreview.Simulate`, without its data frames of results, which would only slow it."""
    unread, seconds = np.ones(len(labels), bool), []
    unread[read] = False
    while len(seconds) < steps if steps else labels[read].sum() < 0.95 * labels.sum():
        start = time.perf_counter()
        cycle.fit(vectors[read], labels[read])
        pool = np.flatnonzero(unread)
        read.append(int(pool[cycle.rank(vectors[pool])[0]]))
        unread[read[-1]] = False
        seconds.append(time.perf_counter() - start)
    return {"read": read, "seconds": seconds}


def main(records, priors, steps=0):
    table = pd.read_csv(records, keep_default_na=False)
    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    vectors = cycle.transform(table)
    for read in json.loads(priors):
        print(json.dumps(screen(cycle, vectors, table["included"].to_numpy(), read, int(steps))), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
