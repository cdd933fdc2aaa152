"""A run on a cluster ends, whatever its tasks are doing at that moment."""

import asyncio

import pytest

from unrot.remote.cluster.fetcher import ClusterFetcher


class Scheduler:
    """A client with no workers, whose answer the test gives by hand."""

    def __init__(self):
        self.answer = asyncio.get_running_loop().create_future()
        self.is_asked = asyncio.Event()

    async def nthreads(self):
        self.is_asked.set()
        return await asyncio.shield(self.answer)

    async def close(self):
        pass


class DeafScheduler(Scheduler):
    """It takes no notice of being cancelled."""

    async def nthreads(self):
        try:
            return await super().nthreads()
        except asyncio.CancelledError:
            return {}


@pytest.mark.parametrize("kind", [Scheduler, DeafScheduler])
@pytest.mark.parametrize("turns", range(5))
def test_closing_ends_though_the_scheduler_answers_at_that_moment(kind, turns):
    async def close_after_the_answer():
        fetcher = ClusterFetcher("tcp://127.0.0.1:1", None, None, None)
        fetcher._client = scheduler = kind()
        fetcher._watch = watch = asyncio.create_task(fetcher._follow_workers())
        await scheduler.is_asked.wait()
        scheduler.answer.set_result({})
        for _ in range(turns):
            await asyncio.sleep(0)
        await asyncio.wait([asyncio.create_task(fetcher.close())], timeout=3)
        return watch.done()

    assert asyncio.run(close_after_the_answer())
