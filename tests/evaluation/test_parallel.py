import os

import loky
import pytest

from salscope.capture import parallel
from salscope.capture.errors import SalScopeError
from salscope.capture.reporting import listening


@pytest.fixture
def with_workers(monkeypatch):
    monkeypatch.setattr(parallel, "WORTH_WORKERS_S", -1)
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)


def test_little_work_stays_in_this_process():
    assert set(parallel.spread(lambda _: os.getpid(), range(9), "Counting")) == {os.getpid()}


def test_workers_keep_the_order_and_progress_is_reported(with_workers):
    done, offset = [], 100
    with listening(lambda _, fields: done.append(fields["done"])):
        results = list(
            parallel.spread(lambda n: (n + offset, os.getpid()), range(20), "Adding", lambda n: -n)
        )
    assert [number for number, _ in results] == list(range(100, 80, -1))
    assert results[-1][1] != os.getpid()
    assert done == list(range(21))


def test_a_workers_error_arrives_whole_and_ends_the_work(with_workers):
    def work(number):
        if number == 5:
            raise SalScopeError("Five is damaged.")

    prepared = []
    with pytest.raises(SalScopeError, match="Five is damaged"):
        list(parallel.spread(work, range(99), "Reading", lambda n: prepared.append(n) or n))
    assert len(prepared) < 20
    assert list(parallel.spread(abs, range(-6, 0), "Again")) == [6, 5, 4, 3, 2, 1]
