"""Whether a NaN reward reaches the episode before it, which no JSON file can ask.

Reads `{adapter: request}` from stdin, and prints `{adapter: whether it does}`.
"""

import json
import math
import sys

import numpy as np

from tests.libraries.adapters.arrays import arrays, episodes
from tests.libraries.serve import load, take_stdout


def leaks(adapter, request):
    """Put a NaN in the first reward of the last episode, and look for NaNs before it."""
    *_, last = episodes(arrays(request))
    start = last.places[0]
    assert start > 0, "the request needs one row of several episodes"
    request["input"]["rewards"][0][start] = math.nan
    before = [np.asarray(rows[0][:start]).tolist() for rows in adapter(request).values()]
    return any(x is not None and math.isnan(x) for numbers in before for x in numbers)


if __name__ == "__main__":
    with take_stdout() as out:
        json.dump({name: leaks(load(name), r) for name, r in json.load(sys.stdin).items()}, out)
