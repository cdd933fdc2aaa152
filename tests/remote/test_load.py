"""Whole runs against models of busy hosts. All times are on the simulation's clock."""

import random
from statistics import median

import pytest

from support.simulated_host import PAGE, simulate, steady
from unrot.exchange import Failure

PAGES = [f"/{n}" for n in range(1000)]


def with_cores(cores, seconds=0.05):
    return lambda path, now, at_once: (PAGE, seconds * max(1, at_once / cores))


def usual_load(run):
    return median(at_once for _, _, at_once in run.sent)


@pytest.mark.parametrize(("cores", "at_once"), [(1, 1), (2, 1), (4, 3), (16, 10)])
def test_a_host_gets_no_more_at_once_than_it_can_work_on(cores, at_once):
    assert usual_load(simulate(with_cores(cores), PAGES)) == at_once


def test_a_distant_host_gets_full_speed():
    assert simulate(steady(0.3), PAGES).seconds == pytest.approx(30)


def test_a_static_server_gets_full_speed_though_it_queues():
    assert usual_load(simulate(with_cores(1, seconds=0.0005), PAGES)) == 10


def test_a_stall_does_not_slow_a_static_server():
    run = simulate(lambda path, now, at_once: (PAGE, 0.3 if 100 <= int(path[1:]) < 110 else 0.001), PAGES)
    assert run.seconds == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_pages_that_merely_differ_cost_little(seed):
    chance = random.Random(seed)
    run = simulate(lambda *_: (PAGE, 0.2 * chance.lognormvariate(0, 0.5)), PAGES)
    assert run.seconds < 1.5 * 23


def test_full_speed_comes_back_when_the_host_has_room_again():
    run = simulate(lambda path, now, at_once: with_cores(1 if now < 5 else 16)(path, now, at_once), PAGES)
    assert run.sent[-20][2] == 10


def test_a_page_that_hangs_does_not_hold_up_a_host_that_gets_one_request_at_a_time():
    def host(path, now, at_once):
        return (Failure.TIMEOUT, 20) if path == "/100" else with_cores(1)(path, now, at_once)

    starts = {path: now for now, path, _ in reversed(simulate(host, PAGES[:200]).sent)}
    assert starts["/150"] - starts["/100"] < 10
