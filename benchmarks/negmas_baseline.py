"""Offers a second in NegMAS's own loop: one process, one price, six moves a side, nothing on disk.

NegMAS is AGPL and large, so this runs in an environment of its own: pip install negmas==0.16.0
"""

import time

from negmas import AspirationNegotiator, SAOMechanism, make_issue
from negmas.preferences import LinearAdditiveUtilityFunction
from negmas.preferences.value_fun import AffineFun

SECONDS = 3


def negotiate() -> int:
    issues = [make_issue(100, "price")]
    mechanism = SAOMechanism(issues=issues, n_steps=6)
    for value in (AffineFun(1 / 99, 0), AffineFun(-1 / 99, 1)):
        utility = LinearAdditiveUtilityFunction([value], issues=issues, reserved_value=0.0)
        mechanism.add(AspirationNegotiator(), ufun=utility)
    mechanism.run()
    return len(mechanism.extended_trace)


if __name__ == "__main__":
    negotiate()
    offers, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        offers += negotiate()
    print(round(offers / elapsed))
