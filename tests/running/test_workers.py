import multiprocessing
import time

import pytest

from verify.check.workers import spread


def nap(seconds, advance):
    advance(1)
    time.sleep(seconds)
    return seconds


def test_results_keep_the_order_of_the_jobs():
    assert list(spread(nap, [0.05, 0, 0.02], [1, 3, 2], 2, lambda _: None)) == [0.05, 0, 0.02]


def test_an_interrupt_stops_busy_workers():
    def interrupt(amount):
        if amount:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(spread(nap, [3600] * 5, [1] * 5, 2, interrupt))
    assert not multiprocessing.active_children()
