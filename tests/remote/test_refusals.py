"""Whole runs against models of rate limiters. All times are on the simulation's clock."""

import random
from collections import Counter

import pytest

from support.runs import by_link, check_urls, crawl
from support.servers import Reply, in_turn
from support.simulated_host import PAGE, banning, leaky_bucket, simulate, steady, with_faults
from unrot.exchange import Failure
from unrot.fetch.browser.chromium import find_browser
from unrot.probe.policy import Policy

PAGES = [f"/{n}" for n in range(300)]
REFUSALS = {"403": Reply(403), "429": Reply(429), "500": Reply(500), "503": Reply(503), "hang-up": Failure.DROPPED}
every_refusal = pytest.mark.parametrize("refusal", REFUSALS.values(), ids=REFUSALS)


def mixed_with_members(count):
    paths = [*PAGES[10:], *(f"/members/{n}" for n in range(count))]
    random.Random(1).shuffle(paths)
    return [*PAGES[:10], *paths]


@every_refusal
@pytest.mark.parametrize(("rate", "burst"), [(10, 20), (10, 0), (2, 5), (1, 0), (0.5, 10), (50, 100)])
def test_finds_the_pace_of_a_rate_limit(rate, burst, refusal):
    run = simulate(leaky_bucket(rate, burst, refusal), PAGES)
    assert run.counts == {"found": 300}
    assert run.refused <= 35
    assert run.seconds < 1.8 * 300 / rate


@pytest.mark.parametrize("seconds", [0.05, 0.3, 0.7])
@pytest.mark.parametrize(("rate", "burst"), [(0.5, 10), (0.3, 5), (1, 3)])
def test_a_control_that_gets_the_next_turn_does_not_make_a_page_forbidden(rate, burst, seconds):
    assert simulate(leaky_bucket(rate, burst, Reply(403), then=steady(seconds)), PAGES).counts == {"found": 300}


@every_refusal
def test_finds_a_limit_on_connections(refusal):
    run = simulate(lambda path, now, at_once: (refusal, 0.005) if at_once > 2 else (PAGE, 0.2), PAGES)
    assert run.counts == {"found": 300}
    assert run.refused <= 35
    assert run.seconds < 60


@pytest.mark.parametrize("most", [1, 2, 5])
def test_a_limit_on_connections_is_not_taken_for_random_failures_when_pages_differ(most):
    chance = random.Random(1)

    def host(path, now, at_once):
        return (Reply(403), 0.01) if at_once > most else (PAGE, 0.2 * chance.lognormvariate(0, 0.7))

    run = simulate(host, PAGES)
    assert run.counts == {"found": 300}
    assert run.refused <= 45


@every_refusal
def test_sits_out_a_ban(refusal):
    run = simulate(banning(50, 1, 10, refusal), PAGES)
    assert run.counts == {"found": 300}
    assert run.refused <= 35


def test_a_limit_that_names_its_wait_is_not_tripped_again_and_again():
    run = simulate(leaky_bucket(10, 20, Reply(429, headers={"Retry-After": 1})), PAGES)
    assert run.counts == {"found": 300}
    assert run.refused <= 20


@pytest.mark.parametrize(
    ("fault", "reason", "tries"),
    [(Reply(403), "forbidden", 3), (Reply(503), "server-error", 7), (Failure.DROPPED, "connection-failed", 7)],
)
@pytest.mark.parametrize("count", [1, 30, 1000])
def test_pages_that_are_refused_for_their_own_sake_slow_nothing(fault, reason, tries, count):
    run = simulate(with_faults("/members/", fault), mixed_with_members(count))
    assert run.counts == {"found": 300, reason: count}
    assert max(Counter(path for _, path, _ in run.sent if "members" in path).values()) <= tries
    assert run.seconds < 15


@pytest.mark.parametrize("burst", [0, 20])
def test_a_forbidden_folder_behind_a_limit_that_also_answers_403(burst):
    host = leaky_bucket(10, burst, Reply(403), then=with_faults("/members/", Reply(403)))
    run = simulate(host, mixed_with_members(30))
    assert run.counts == {"found": 300, "forbidden": 30}
    assert run.seconds < 90


def test_a_forbidden_folder_does_not_hide_a_limit_that_comes_later():
    host = with_faults("/members/", Reply(403), then=leaky_bucket(10, 20, Reply(403)))
    run = simulate(host, ["/", *(f"/members/{n}" for n in range(100)), *PAGES])
    assert run.counts == {"found": 301, "forbidden": 100}
    assert sum("members" not in path for _, path, _ in run.sent) < 301 + 45


def test_a_host_that_forbids_everything_is_asked_once_for_each_link():
    run = simulate(with_faults("/", Reply(403)), PAGES)
    assert (run.counts, len(run.sent)) == ({"forbidden": 300}, 300)
    assert run.seconds < 1


def test_a_block_that_never_ends_is_not_blamed_on_the_pages():
    run = simulate(lambda path, now, at_once: (PAGE if now < 0.03 else Reply(403), 0.02), PAGES)
    assert run.counts == {"found": 20, "rate-limited": 280}
    assert run.refused <= 25


def test_full_speed_comes_back_after_one_bad_moment():
    paths = [f"/{n}" for n in range(3000)]
    run = simulate(lambda path, now, at_once: (Reply(502) if 0.5 < now < 2 else PAGE, 0.02), paths)
    assert run.counts == {"found": 3000}
    assert run.sent[-20][2] == 10


def test_a_host_that_fails_at_random_is_not_slowed_to_a_halt():
    chance = random.Random(1)
    run = simulate(lambda path, now, at_once: (Reply(502) if chance.random() < 0.2 else PAGE, 0.02), PAGES)
    assert run.counts["found"] >= 298
    assert run.seconds < 40


def test_a_host_whose_every_page_fails_once_is_not_slowed_to_a_halt():
    asked = Counter()

    def host(path, now, at_once):
        asked[path] += 1
        return Reply(503) if asked[path] == 1 and path != "/0" else PAGE, 0.02

    run = simulate(host, PAGES)
    assert run.counts == {"found": 300}
    assert run.seconds < 90


def test_with_no_retries_nothing_is_sent_twice():
    run = simulate(leaky_bucket(10, 20, Reply(403)), PAGES, Policy(retries=0))
    assert len(run.sent) == 300


@pytest.mark.parametrize("seed", range(20))
def test_every_link_gets_one_verdict_whatever_the_host_does(seed):
    chance = random.Random(seed)
    answers = [PAGE, *REFUSALS.values(), Reply(429, headers={"Retry-After": 2}), Failure.TIMEOUT, Failure.REFUSED]
    weights = [chance.random() ** 3 for _ in answers]
    run = simulate(lambda *_: (chance.choices(answers, weights)[0], chance.random()), PAGES[:60])
    assert len(run.reasons) == 60


def test_a_fast_host_is_never_slowed():
    assert simulate(steady(0.001), PAGES).seconds == pytest.approx(0.03)


@pytest.mark.usefixtures("tree")
def test_a_check_goes_back_for_pages_that_a_real_server_refused(web):
    site = web.site({"/members": Reply(403)}, in_turn(*[PAGE] * 5, *[Reply(403)] * 5, PAGE))
    urls = [f"{site.url}/{n}" for n in range(20)]
    assert check_urls(*urls, f"{site.url}/members", retry_wait_time=0.05) == [*["ok"] * 20, "unsure forbidden"]


@pytest.mark.skipif(not find_browser(render=None, browser=None), reason="Chromium is not installed")
@pytest.mark.usefixtures("tree")
def test_a_rendered_page_gets_a_script_that_was_refused(web):
    app = Reply(body="root.innerHTML = '<h1>Kiln</h1><a href=/gone>x</a>'", headers={"Content-Type": "text/javascript"})
    shell = Reply(body="<!doctype html><title>Kiln</title><div id=root></div><script src=/app.js></script>")
    site = web.site({"/": shell, "/app.js": in_turn(Reply(403), Reply(403), Reply(403), app)})
    assert by_link(crawl(site.url, timeout=30))["/gone"] == "broken not-found"
