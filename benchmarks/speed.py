"""Every job beside its peers, in one run: `python benchmarks/speed.py [WORD ...]`, or `make bench`."""

import statistics
import sys

import pandas as pd
from jobs import JOBS
from measure import in_new_process, timed

from tlnet import memo


def contest(job, position):
    """The first call in a new process, and the median of up to seven more; a slow call is repeated once."""
    contestants = JOBS[job]()
    name, (call, quality) = list(contestants.items())[position]
    first, result = timed(call)
    verdict, warm = quality(result), []
    del result
    while len(warm) < 7 and sum(warm) < 3:
        memo.clear()
        warm.append(timed(call)[0])
    row = {"job": job, "by": name, "first s": first, "warm s": statistics.median(warm), "quality": verdict}
    return row | {"contestants": len(contestants)}


def main(words):
    tables = []
    for job in JOBS:
        if words and not any(word.lower() in job.lower() for word in words):
            continue
        rows = [in_new_process(contest, job, 0)]
        rows += [in_new_process(contest, job, position) for position in range(1, rows[0]["contestants"])]
        table = pd.DataFrame(rows).drop(columns="contestants")
        for when in ("first", "warm"):
            table.loc[0, f"{when} ratio"] = (table[f"{when} s"][1:].min() / table[f"{when} s"][0]).round(1)
        print(f"{job}: {table['warm ratio'][0]}×", file=sys.stderr, flush=True)
        tables.append(table)
    print(pd.concat(tables).round(3).to_string(index=False, na_rep=""))


if __name__ == "__main__":
    main(sys.argv[1:])
