"""Drafts of a service's own log. The corpus is each wording in each layout, healthy and broken."""
import pytest

from drafted import check
from service_logs import LAYOUTS, WORDINGS, service_logs


def verdicts(report):
    return {check["name"]: check["verdict"] for check in report["checks"]}


def logged(*lines):
    """The lines, a second apart, each after a date and a level."""
    return "".join(f"2027-03-05 10:{i // 60:02}:{i % 60:02}.000 INFO {line}\n" for i, line in enumerate(lines))


@pytest.mark.parametrize("wording", WORDINGS)
def test_every_layout_is_read_right(locktrace, wording):
    wrong = []
    for layout in LAYOUTS:
        for broken in (False, True):
            sections, _, report = check(locktrace, service_logs(layout, wording, broken))
            found = (sections, report["trace"]["locks"], report["verdict"])
            if found != (36, 9, "fail" if broken else "pass"):
                wrong.append((layout, broken, found))
    assert not wrong


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_log_with_no_locks_says_so(locktrace, layout):
    sections, verdict, _ = check(locktrace, service_logs(layout))
    assert sections == 0 and verdict in ("skipped", "inconclusive")
    assert "No line tells of taking a lock" in locktrace("check", "logs", status=3).stdout


def turns(enter, leave, count=6):
    return [line.format(f"worker-{1 + turn % 2}", turn) for turn in range(count) for line in (enter, leave)]


@pytest.mark.parametrize("layout", ["spring", "pino"])
def test_lock_lines_are_found_after_megabytes_of_others(locktrace, layout):
    noise = service_logs(layout)["a.log"]
    for broken in (False, True):
        files = {name: noise * (2_500_000 // len(noise)) + text
                 for name, text in service_logs(layout, "hash", broken).items()}
        assert check(locktrace, files)[:2] == (36, "fail" if broken else "pass")


def test_a_refusal_that_the_draft_did_not_see_is_no_entry(locktrace):
    lines = turns("[{}] Lock 'db' acquired", "[{}] Lock 'db' released", 2100)
    lines[-1:-1] = ["[worker-1] Lock 'db' could not be acquired", "[worker-1] has not acquired lock 'db'"]
    log = "".join(f"2027-03-05 10:00:{i // 100:02}.{i % 100:02}0 INFO {line}\n" for i, line in enumerate(lines))
    assert check(locktrace, log)[:2] == (2100, "pass")


@pytest.mark.parametrize("enter, leave", [
    ("acquired lock at /run/{}.lock", "released lock at /run/{}.lock"),
    ("Lock acquired in 12 ms for key orders:{}", "Lock released for key orders:{}"),
    ("Lock for tenant t{} acquired", "Lock for tenant t{} released"),
    ("acquire lock success, key: order:{}", "release lock success, key: order:{}"),
    ("Acquired lock for workflow \"wf {}\" on attempt 2", "Released lock for workflow \"wf {}\""),
    ("lock_acquired resource=r{}", "lock_released resource=r{}"),
    ("Lock acquired, jobs:{}", "Lock released, jobs:{}"),
    ("Lock acquired - jobs{}", "Lock released - jobs{}"),
    ("acquired lock_{}", "released lock_{}"),
    ("acquired lock:jobs:{}", "released lock:jobs:{}"),
    ("Acquired jobs{} lock", "Released jobs{} lock"),
    ('Successfully acquired the "jobs {}" lock.', 'Successfully released the "jobs {}" lock.'),
    ("Lock acquired for jobs{}!", "Lock removed for jobs{}"),
    ("Lock acquired for ('jobs{}', 'daily')", "Lock released for ('jobs{}', 'daily')"),
    ("Lock acquired, key = jobs{}", "Lock released, key = jobs{}"),
    ("took the lock with key jobs{}", "deleted the lock with key jobs{}"),
    ("Acquired lock for `jobs{}`", "Released lock at `/run/jobs{}/held`"),
])
@pytest.mark.parametrize("second, verdict", [(2, "pass"), (1, "fail")])
def test_the_name_is_found_wherever_it_stands(locktrace, enter, leave, second, verdict):
    calm = turns("[{}] " + enter.format(1), "[{}] " + leave.format(1))
    both = [f"[worker-{who}] " + line.format(lock) for line in (enter, leave) for who, lock in ((1, 1), (2, second))]
    assert check(locktrace, logged(*calm, *both))[:2] == (8, verdict)


def test_a_key_that_may_not_be_the_lock_neither_hides_an_overlap_nor_fails(locktrace):
    calm = turns("[{}] lock acquired jobId={}", "[{}] lock released jobId={}")
    both = [f"[worker-{who}] lock {verb} jobId=9{who}" for verb in ("acquired", "released") for who in (1, 2)]
    assert check(locktrace, logged(*calm))[1] == "pass"
    assert check(locktrace, logged(*calm, *both))[1] == "inconclusive"


def test_a_name_that_is_new_for_each_hold_hides_no_overlap(locktrace):
    calm = turns("[{}] Acquired lock 14000111000{} on /data/a", "[{}] Released lock 14000111000{} on /data/a")
    both = [f"[worker-{who}] {verb} lock 14000222000{who} on /data/a" for verb in ("Acquired", "Released")
            for who in (1, 2)]
    assert check(locktrace, logged(*calm))[1] == "pass"
    assert check(locktrace, logged(*calm, *both))[1] == "fail"


def test_a_task_may_leave_on_another_thread(locktrace):
    lines = [f"[worker-{1 + step}] {verb} lock db requestId=r{turn}" for turn in range(6)
             for step, verb in enumerate(("acquired", "released"))]
    assert check(locktrace, logged(*lines))[2]["verdict"] == "pass"


def test_a_release_that_is_logged_a_moment_late_does_not_fail(locktrace):
    late = ("2027-03-05 10:01:00.000 INFO [worker-1] acquired lock db pid=7\n"
            "2027-03-05 10:01:01.000 INFO [worker-2] acquired lock db pid=7\n"
            "2027-03-05 10:01:01.002 INFO [worker-1] released lock db pid=7\n"
            "2027-03-05 10:01:02.000 INFO [worker-2] released lock db pid=7\n")
    assert check(locktrace, late)[1] == "inconclusive"
    assert check(locktrace, late.replace("01.002", "01.900"))[1] == "fail"


@pytest.mark.parametrize("ending", [
    ["[worker-1] Failed to release lock db: you no longer own this lock"],
    ["[worker-1] releasing lock db", "[worker-1] Cannot unlock db, which is no longer owned"],
    ["[worker-1] Lock db expired before release"],
])
def test_a_holder_that_went_on_without_the_lock_fails_leases(locktrace, ending):
    calm = turns("[{}] acquired lock db", "[{}] releasing lock db")
    assert verdicts(check(locktrace, logged(*calm, "[worker-1] acquired lock db", *ending))[2])["leases"] == "fail"


def test_a_lease_is_judged_only_if_its_renewals_are_logged(locktrace):
    def hold(who, *inside):
        return [f"[{who}] acquired lock db ttl=3s", *inside, f"[{who}] releasing lock db"]
    renewed = ["tick", "[worker-1] extended lock db ttl=3s"] * 3
    assert check(locktrace, logged(*hold("worker-1", *["tick"] * 6), *hold("worker-2")))[2]["verdict"] == "pass"
    assert verdicts(check(locktrace, logged(*hold("worker-1", *renewed), *hold("worker-2")))[2])["leases"] == "pass"
    late = logged(*hold("worker-1", *renewed, *["tick"] * 4, renewed[1]), *hold("worker-2"))
    assert verdicts(check(locktrace, late)[2])["leases"] in ("fail", "inconclusive")


def test_a_watchdog_that_renews_is_no_second_holder(locktrace):
    lines = [line for turn in range(4) for line in (f"[worker-{turn}] acquired lock db", "[watchdog-1] renewed lock db",
                                                    f"[worker-{turn}] released lock db")]
    assert check(locktrace, logged(*lines))[2]["verdict"] == "pass"


def test_a_waiter_s_log_gives_its_wait_and_the_holder(locktrace):
    polls = [f'[main] Waiting for lock "db" held by pod-7 (pid 12, acquired {age}s ago)' for age in range(30, 70)]
    locktrace.write("a.log", logged(*polls))
    report = " ".join(locktrace("check", "a.log", status=3).stdout.split())
    assert "[held by pod-7] [held for up to 1 min 9 s]" in report
    assert verdicts(locktrace.json("check", "--max-wait", "30s", "a.log"))["starvation-freedom"] == "fail"
    assert verdicts(locktrace.json("check", "--max-wait", "50s", "a.log"))["starvation-freedom"] != "fail"


def test_a_wait_is_measured_from_its_first_poll(locktrace):
    calm = turns("[{}] acquired lock db", "[{}] released lock db")
    polls = ["[worker-2] lock db is busy, retrying"] * 9
    log = logged("[worker-1] acquired lock db", *polls, "[worker-1] released lock db", *calm[2:])
    assert check(locktrace, log)[2]["verdict"] == "pass"
    assert verdicts(check(locktrace, log, "--max-wait", "8s")[2])["starvation-freedom"] == "fail"


@pytest.mark.parametrize("enter, leave", [("acquired semaphore db", "released semaphore db"),
                                          ("acquired read lock db", "released read lock db")])
def test_a_lock_that_several_may_hold_does_not_fail(locktrace, enter, leave):
    both = [f"[worker-{who}] {line}" for line in (enter, leave) for who in (1, 2)]
    assert check(locktrace, logged(*both * 3))[1] != "fail"


def test_a_built_in_format_still_reads_its_lines_late_in_a_log(locktrace):
    noise = service_logs("spring")["a.log"] * 40
    lines = logged("Successfully acquired change log lock", "Successfully released change log lock")
    assert check(locktrace, noise + lines)[2]["format"] == "liquibase"


def test_the_saved_draft_reads_the_same(locktrace):
    drafted = check(locktrace, service_logs("zap", "entry-only", True))[2]
    locktrace.write("saved.yaml", locktrace("format", "draft", "logs", status=0).stdout)
    saved = locktrace.json("check", "--format", "saved.yaml", "logs")
    assert (saved["trace"], saved["verdict"]) == (drafted["trace"], "fail")


@pytest.mark.parametrize("line, shown", [("Exit code: 0", False), ("Spring Boot v2.3.4.RELEASE", False),
                                         ("Released connection to pool", False), ("Entering maintenance mode", False),
                                         ("P2 leaves", True), ("P2 is releasing its lock now", True)])
def test_only_lines_about_locks_are_offered_as_unmatched(locktrace, line, shown):
    rules = locktrace.write("f.yaml", "rules: [{match: '^(?<process>P.) (?<event>enter|exit)$'}]")
    report = locktrace("check", locktrace.write("a.log", f"P1 enter\nP1 exit\n{line}\n"), "--format", rules).stdout
    assert ("not matched: " in report) == shown


@pytest.mark.parametrize("wording", ["lock db released: waited {}s, held {}s", "lock db: waited {}s, held for {} s",
                                     "released lock key=db wait_ms={}000 held_ms={}000"])
def test_one_line_may_tell_of_a_whole_hold(locktrace, wording):
    def log(last):
        holds = [(1, 0, 5), (2, 4, 5), (1, 2, 5), (2, 1, last)]
        return logged(*(line for who, waited, held in holds
                        for line in ["tick"] * 5 + [f"[worker-{who}] " + wording.format(waited, held)]))
    sections, _, report = check(locktrace, log(5))
    assert (sections, report["verdict"]) == (4, "pass")
    assert verdicts(check(locktrace, log(5), "--max-wait", "3s")[2])["starvation-freedom"] == "fail"
    assert check(locktrace, log(9))[1] == "fail"


@pytest.mark.parametrize("lock, verdict", [("mutex cache", "inconclusive"), ("lock /run/app.lock", "inconclusive"),
                                           ("lock cache", "inconclusive"), ("distributed lock cache", "fail")])
def test_each_host_may_have_a_mutex_of_its_own(locktrace, lock, verdict):
    log = logged(*turns("[{}] acquired " + lock, "[{}] released " + lock))
    assert check(locktrace, {"a.log": log, "b.log": log.replace(".000 ", ".200 ")})[1] == verdict


@pytest.mark.parametrize("again, verdict", [(None, "pass"), (21, "fail")])
def test_a_window_that_opens_during_many_holds_keeps_its_holders(locktrace, again, verdict):
    steps = sorted((2 * n + 9 * late, f"lock {verb} reqId=r{n} orderId={n - (n == again)}")
                   for n in range(30) for late, verb in enumerate(("acquired", "released")))
    assert check(locktrace, logged(*(line for at, line in steps if 10 <= at < 60)))[1] == verdict


def crowded(enter, leave, count=12):
    """Each hold begins inside the one before it. The lines take the worker and the hold's number."""
    steps = sorted((2 * n + 3 * late, line.format(f"worker-{n % 3}", n))
                   for n in range(count) for late, line in enumerate((enter, leave)))
    return [line for _, line in steps]


@pytest.mark.parametrize("enter, leave, verdict", [
    ("[{}] lock acquired orderId={}", "[{}] lock released orderId={}", "pass"),
    ("[{}] lock acquired jobId={}", "[{}] lock released jobId={}", "inconclusive"),
    ("[{}] lock acquired amount={}", "[{}] lock released amount={}", "inconclusive"),
    ("[{}] billing lock acquired orderId={}", "[{}] billing lock released orderId={}", "inconclusive"),
    ("[{}] order lock acquired orderId={}", "[{}] order lock released orderId={}", "pass"),
    ("[{}] Lock acquired for hotel 7 on floor {}", "[{}] Lock released for hotel 7 on floor {}", "inconclusive"),
    ("[{}] Lock acquired for hotel 7 after {} tries", "[{}] Lock released for hotel 7", "fail"),
    ("[{}] Order {}: lock acquired", "[{}] Order {}: lock released", "pass"),
    ("[{}] Client {}: lock acquired", "[{}] Client {}: lock released", "inconclusive"),
    ("[{}] billing lock acquired", "[{}] billing lock released", "fail"),
])
def test_what_varies_between_holds_that_overlap_is_the_lock_only_if_it_names_a_thing(locktrace, enter, leave, verdict):
    sections, _, report = check(locktrace, logged(*crowded(enter, leave)))
    assert (sections, report["verdict"]) == (12, verdict)


def test_a_job_that_several_workers_take_in_turn_has_a_lock_of_its_own(locktrace):
    jobs = crowded("[{}] lock acquired jobId={}", "[{}] lock released jobId={}")
    assert check(locktrace, logged(*jobs, *(line.replace("worker-", "worker-1") for line in jobs)))[1] == "pass"


def test_a_word_between_the_thread_and_the_noun_names_the_lock(locktrace):
    both = [f"[worker-{who}] {name} lock {verb}" for verb in ("acquired", "released")
            for who, name in ((1, "billing"), (2, "mail"))]
    calm = turns("[{}] billing lock acquired", "[{}] billing lock released")
    assert check(locktrace, logged(*calm, *both))[:2] == (8, "pass")


def test_a_prefix_that_is_joined_with_colons_names_the_holder(locktrace):
    lines = ("INFO:app:{}:acquired lock db\n", "INFO:app:{}:released lock db\n")
    assert check(locktrace, "".join(turns(*lines)))[:2] == (6, "pass")
    assert check(locktrace, "".join(crowded(*lines)), "--order", "line")[:2] == (12, "fail")


def test_milliseconds_after_a_comma_name_no_holder(locktrace):
    log = "".join(f"2027-03-05 10:00:{n:02},{100 + 7 * n} INFO lock db acquired by nodename {n % 2}@a\n"
                  for n in range(6))
    assert check(locktrace, log)[2]["trace"]["processes"] == 2


def test_holds_that_overlap_as_by_chance_do_not_fail_a_lock_with_no_name(locktrace):
    work = [f"[worker-9] charged the card of order {n}" for n in range(12)]
    calm = [line for n in range(8) for line in (f"[worker-{n}] lock acquired", f"[worker-{n}] lock released", *work)]
    both = [f"[worker-{who}] lock {verb}" for verb in ("acquired", "released") for who in (1, 2)]
    assert check(locktrace, logged(*calm, *both))[1] == "inconclusive"
    busy = [line for n in range(12) for line in (f"[worker-{n}] lock acquired", *work, f"[worker-{n}] lock released")]
    assert check(locktrace, logged(*busy, *both))[1] == "fail"


def test_an_exit_that_names_no_holder_convicts_nobody(locktrace):
    calm = turns("Lock db acquired by {}", "Lock db released by {}")
    killed = ["Lock db acquired by worker-7", "starting", "Lock db acquired by worker-8", "Released lock db locally",
              "Lock db released by worker-8"]
    assert check(locktrace, logged(*calm, *killed))[1] == "inconclusive"


def test_lines_that_only_sound_like_requests_leave_nobody_waiting(locktrace):
    calm = turns("[{}] acquired lock db", "[{}] released lock db")
    others = ["[worker-1] queued cleanup task for lock db", "[worker-2] acquiring lock for settings",
              "[worker-1] Slow lock hold warnings enabled: false"]
    report = check(locktrace, logged(*calm, *others, *calm))[2]
    assert (report["verdict"], report["trace"]["events"]) == ("pass", 24)


def test_a_state_that_is_reported_again_and_again_does_not_fail(locktrace):
    states = ["unlocked" if n % 40 > 36 else "locked" for n in range(200)]
    log = "".join(f'{n:04},"2027-03-05 10:{n // 60:02}:{n % 60:02}","check: gate lock: ok, {state}"\n'
                  for n, state in enumerate(states))
    assert check(locktrace, log)[1] == "inconclusive"


OTHER_WORK = [f"{verb} the {noun}" for verb in ("Saved", "Parsed", "Drew", "Counted", "Sorted", "Priced", "Mapped")
              for noun in ("cart", "page now", "list of names", "menu for a guest",
                           "tax on a sale today", "x y z u v w")]


def among_other_work(*lines):
    """Four processes in turn print the lines once, and then many other kinds. No line has a level."""
    others = [kind + " ." * (n % 7) for n, kind in enumerate(OTHER_WORK)]
    return logged(*(f"node-{node} {line}" for node in range(4) for line in [*lines, *others])).replace(" INFO", "")


@pytest.mark.parametrize("lines", [("opened the EntryPoint", "now exiting"), ("blorp", "zang"),
                                   ("task OldLockSweeper took 30ms",)])
def test_lines_that_a_service_prints_once_in_each_life_are_no_sections(locktrace, lines):
    assert check(locktrace, among_other_work(*lines))[0] == 0


def test_a_lock_among_the_same_lines_is_read(locktrace):
    assert check(locktrace, among_other_work("acquired the lock", "released the lock"))[:2] == (4, "pass")


@pytest.mark.parametrize("line, sections", [("leader election took 49", 0), ("lock cleanup took 3ms", 0),
                                            ("took the lock", 4)])
def test_took_after_the_noun_says_how_long(locktrace, line, sections):
    assert check(locktrace, among_other_work(line))[0] == sections


def test_a_rare_line_with_a_chance_word_is_no_entry(locktrace):
    lines = [OTHER_WORK[n % len(OTHER_WORK)] + " ." * (n % 7) for n in range(220)]
    lines[60::70] = [f"ERROR Duplicate entry 'user{n}' for key 'name'" for n in range(3)]
    assert check(locktrace, logged(*lines).replace(" INFO", ""))[0] == 0


def test_the_example_of_a_record_ends_with_its_message(locktrace):
    lines = [f'{{"time":"2027-03-05T10:00:{2 * turn + late:02}Z","level":"info","worker":"w{turn % 3}","job":"mail",'
             f'"msg":"lock {word}"}}\n' for turn in range(12) for late, word in enumerate(("acquired", "released"))]
    noise = '{"time":"2027-03-05T10:00:59Z","level":"info","worker":"w1","msg":"sent the digest"}\n' * 60
    log = locktrace.write("a.log", "".join(lines) + noise)
    assert "Entering: lock acquired  [process w0]" in locktrace("check", log).stdout


@pytest.mark.parametrize("order, verdict", [(1, "pass"), (99, "inconclusive")])
def test_a_refusal_shows_whether_each_order_has_a_lock_of_its_own(locktrace, order, verdict):
    lines = crowded("[{}] lock acquired orderId={}", "[{}] lock released orderId={}")
    lines.insert(2, f"[worker-9] could not acquire lock orderId={order}")
    assert check(locktrace, logged(*lines))[1] == verdict


@pytest.mark.parametrize("length, refusal, verdict", [(2, "", "inconclusive"), (2, "could not acquire lock db", "fail"),
                                                      (28, "", "fail")])
def test_a_rare_overlap_between_hosts_fails_only_if_they_share_the_lock(locktrace, length, refusal, verdict):
    def host(starts, *more):
        steps = [(start + late * length, f"[worker-{n % 2}] {verb} lock db") for n, start in enumerate(starts)
                 for late, verb in enumerate(("acquired", "released"))]
        return "".join(f"2027-03-05 10:{at // 60:02}:{at % 60:02}.000 INFO {line}\n"
                       for at, line in sorted([*steps, *more]))
    logs = {"a.log": host(range(0, 1200, 60)),
            "b.log": host([*range(30, 1140, 60), 1141], (61, "[worker-1] " + refusal))}
    assert check(locktrace, logs)[:2] == (40, verdict)


def test_an_exit_that_may_end_either_of_two_holds_convicts_nobody(locktrace):
    lines = ["[worker-1] acquired lock for a", "[worker-1] acquired lock for b", "[worker-1] released lock",
             "[worker-2] acquired lock for a", "[worker-2] released lock", "[worker-1] released lock"]
    assert check(locktrace, logged(*lines))[:2] == (3, "inconclusive")


@pytest.mark.parametrize("enter, leave", [("Lock granted to {} for db", "Lock released by {} for db"),
                                          ("Lock acquired by user {} on db", "Lock released by user {} on db"),
                                          ("distributed lock db acquired by {}", "distributed lock db released by {}")])
def test_the_sentence_may_name_the_holder(locktrace, enter, leave):
    lines = [line.format(who) for who in ("ann", "bo") * 3 for line in (enter, leave)]
    report = check(locktrace, logged(*lines))[2]
    assert (report["verdict"], report["covered"]["holders"]["count"], report["trace"]["locks"]) == ("pass", 2, 1)


def test_a_helper_that_sleeps_is_not_waiting_for_the_lock(locktrace):
    calm = turns("[{}] acquired lock db", "[{}] released lock db")
    log = logged("[worker-9] starting lock checker (sleeping for 30s)", *calm)
    assert check(locktrace, log)[2]["verdict"] == "pass"


def test_a_line_s_number_is_no_second_contender(locktrace):
    lines = [f"{n:05} - lock db {verb}" for n, verb in enumerate(["acquired", "released"] * 3)]
    log = logged(*lines, "00006 - this node is not the leader; trying another one").replace("INFO", "|")
    report = check(locktrace, log)[2]
    assert (report["verdict"], report["trace"]["events"]) == ("inconclusive", 6)


@pytest.mark.parametrize("name", ["LOCK_{}", "lock pages"])
def test_a_key_whose_values_come_again_may_be_a_part_of_the_name(locktrace, name):
    def line(verb, who, page):
        return f"LOCK_{verb} {name.format(verb)} page={page} {'by' if verb == 'ACQUIRED' else 'owner'}={who}"
    calm = [text for n in range(6) for verb in ("ACQUIRED", "RELEASED")
            for text in [line(verb, ("ann", "bo")[n % 2], n % 3), *["tick"] * (9 if verb == "RELEASED" else 0)]]

    def verdict(page):
        both = [line(verb, who, at) for verb in ("ACQUIRED", "RELEASED") for who, at in (("ann", 0), ("bo", page))]
        return check(locktrace, logged(*calm, *both))[1]
    assert check(locktrace, logged(*calm))[2]["covered"]["holders"]["count"] == 2
    assert (verdict(1), verdict(0)) == ("inconclusive", "fail")


def test_a_large_service_s_lock_lines_are_no_coordinator_s(locktrace):
    words = "cart page menu list tax sale name mail card note slot plan".split()
    others = [f"[worker-9] Saved {a} {b}" + f" with {b}" * (n % 7) + f" and {a}" * (n % 5)
              for n, (a, b) in enumerate((a, b) for a in words for b in words)]
    lines = [line for n in range(6) for line in (f"[worker-{n}] Lock granted to ann{n % 2} for db", *others,
                                                 f"[worker-{n}] Lock released by ann{n % 2} for db")]
    report = check(locktrace, logged(*lines))[2]
    assert (report["verdict"], report["trace"]["sections"], report["trace"]["messages"]) == ("pass", 6, 0)


def inside_a_hold(enter, leave, *lines, count):
    """Workers take turns, and these lines come inside the last hold of worker-2."""
    *before, last = turns(f"[{{}}] {enter}", f"[{{}}] {leave}", count)
    return logged(*before, *lines, last)


@pytest.mark.parametrize("count", [2, 60])
@pytest.mark.parametrize("refusal, verdict", [
    ("Lock jobs is taken, skipping", "pass"), ("Lock jobs is currently locked", "pass"),
    ("Lock jobs taken, will retry", "pass"), ("Another instance acquired lock jobs", "pass"),
    ("Another node has acquired lock jobs, skipping", "pass"), ("Someone else got lock jobs", "pass"),
    ("Some other worker has taken the lock jobs", "pass"), ("A peer obtained lock jobs", "inconclusive"),
])
def test_a_line_about_anothers_hold_is_no_entry(locktrace, count, refusal, verdict):
    log = inside_a_hold("acquired lock jobs", "released lock jobs", f"[worker-1] {refusal}", count=count)
    later = logged(*["tick"] * 200, *turns("[{}] acquired lock jobs", "[{}] released lock jobs", 4))
    assert check(locktrace, log + later[later.index("2027-03-05 10:03:20"):])[1] == verdict


@pytest.mark.parametrize("count", [2, 60])
def test_taken_is_an_entry_if_an_exit_follows(locktrace, count):
    lines = "[worker-3] Lock jobs is taken", "[worker-3] released lock jobs"
    assert check(locktrace, inside_a_hold("acquired lock jobs", "released lock jobs", *lines, count=count))[1] == "fail"


def test_taken_is_no_refusal_if_it_also_comes_while_the_lock_is_free(locktrace):
    taken = "[worker-3] Lock jobs is taken"
    lines = turns("[{}] acquired lock jobs", "[{}] released lock jobs")
    assert check(locktrace, logged(taken, *lines[:-1], taken, lines[-1]))[1] == "inconclusive"


@pytest.mark.parametrize("count", [2, 60])
@pytest.mark.parametrize("lines, verdict", [
    (["[worker-3] Locked billing", "[worker-3] Unlocked billing"], "inconclusive"),
    (["[worker-3] Holding lock billing", "[worker-3] Done with lock billing"], "inconclusive"),
    (["[worker-2] Holding lock billing"], "pass"),
    (["[watchdog-1] Still holding lock billing"], "pass"),
    (["[worker-3] Locked account 17"], "pass"),
    (["[watchdog-1] Holding lock billing for 5s"], "pass"),
])
def test_a_hold_in_other_words_does_not_pass_unseen(locktrace, count, lines, verdict):
    log = inside_a_hold("Acquired lock billing", "Released lock billing", *lines, count=count)
    assert check(locktrace, log)[1] == verdict


@pytest.mark.parametrize("count", [2, 60])
@pytest.mark.parametrize("name", ["resource=order resource_id={}", "lock_name=order lock_key={}", "lock=order key=k{}",
                                  "for tenant 1 shard {}"])
@pytest.mark.parametrize("second, verdict", [(2, "inconclusive"), (1, "fail")])
def test_only_holds_that_share_both_names_can_fail(locktrace, count, name, second, verdict):
    enter, leave = (f"{verb} lock {name}" for verb in ("Acquired", "Released"))
    lines = [f"[worker-3] {line.format(second)}" for line in (enter, leave)]
    assert check(locktrace, inside_a_hold(enter.format(1), leave.format(1), *lines, count=count))[1] == verdict


def last_two_overlap(sentence, count):
    lines = [f"[worker-{1 + turn % 2}] {verb} {sentence.format(turn)}"
             for turn in range(count) for verb in ("Acquired", "Released")]
    return logged(*lines[:-3], *lines[-2:], lines[-3])


@pytest.mark.parametrize("count", [2, 60])
@pytest.mark.parametrize("sentence, verdict", [
    ("lock #7{} for billing", "inconclusive"),
    ("lock for job 7{} on resource billing", "inconclusive"),
    ("lock for request 7{} lock=billing", "inconclusive"),
    ("lock billing epoch 3{}", "inconclusive"),
    ("lock name=billing lock_id=7f3a9c1e{:04x}", "inconclusive"),
    ("payment lock for order 7{}", "pass"),
    ("exclusive lock on order 7{}", "pass"),
    ("exclusive lock billing for reading invoices", "fail"),
    ("lock billing for reading and writing", "fail"),
    ("card reader lock", "fail"),
    ("lock 7f3a9c1e-52b4-4d0a-9c1f-{0:012x} for order 1{0}", "pass"),
    ("lease 1{} on billing", "inconclusive"),
    ("global lock for job 1{}", "inconclusive"),
    ("leader lock on web-{}", "inconclusive"),
    ("billing lock for request 7f3a{:04x}", "inconclusive"),
    ("order lock for order 1{}", "pass"),
    ("distributed lock for order 1{}", "pass"),
])
def test_a_name_that_may_be_the_holds_own_hides_no_overlap(locktrace, count, sentence, verdict):
    assert check(locktrace, last_two_overlap(sentence, count))[1] == verdict


@pytest.mark.parametrize("sentence", ["lock 7f3a9c1e{:04x} for resource billing", "lock '7f3a9c1e{:04x}' for 'billing'",
                                      "lock lock_key=billing resource=/orders/7{}", "lock for account 7 txn 10{}"])
@pytest.mark.parametrize("count, verdict", [(2, "inconclusive"), (60, "fail")])
def test_of_two_names_the_one_that_keeps_holds_apart_is_the_locks(locktrace, sentence, count, verdict):
    assert check(locktrace, last_two_overlap(sentence, count))[1] == verdict


def test_a_name_that_may_be_the_holds_own_passes_if_the_other_name_does(locktrace):
    lines = [f"[worker-{1 + n % 2}] {verb} {lock} lock for request 7{n}" for turn in (0, 2)
             for verb in ("Acquired", "Released") for n, lock in enumerate(("billing", "reports"), turn)]
    assert check(locktrace, logged(*lines))[:2] == (4, "pass")


@pytest.mark.parametrize("read, write", [
    ("reader lock db", "writer lock db"), ("read-only lock db", "read-write lock db"),
    ("non-exclusive lock db", "exclusive lock db"), ("lock db (shared)", "lock db (exclusive)"),
    ("lock db in shared mode", "lock db in exclusive mode"), ("lock db for reading", "lock db for writing"),
    ("lock db mode=S", "lock db mode=X"), ("lock db shared=true", "lock db shared=false"),
])
def test_two_readers_pass_and_a_reader_with_a_writer_fails(locktrace, read, write):
    for second, verdict in (read, "pass"), (write, "fail"):
        log = logged(*turns(f"[{{}}] Acquired {write}", f"[{{}}] Released {write}", 2), f"[worker-1] Acquired {read}",
                     f"[worker-2] Acquired {second}", f"[worker-1] Released {read}", f"[worker-2] Released {second}")
        assert check(locktrace, log)[:2] == (4, verdict)


@pytest.mark.parametrize("takeover, verdict", [
    ("Lock db taken over from another node", "fail"), ("Acquired lock db from another instance", "fail"),
    ("Previous lock expired, acquired lock db", "fail"),
])
def test_a_takeover_is_an_entry(locktrace, takeover, verdict):
    log = logged(*turns("[{}] Acquired lock db", "[{}] Released lock db", 4)[:-1], f"[worker-1] {takeover}",
                 "[worker-2] Released lock db", "[worker-1] Released lock db")
    assert check(locktrace, log)[1] == verdict


@pytest.mark.parametrize("lines", [
    ["[worker-1] Failed to acquire lock db", "[worker-1] Cannot release a lock that's no longer owned"],
    ["[worker-1] Lock taken for db, skipping"], ["[worker-1] Another instance holds the lock, skipping"],
])
def test_a_refused_worker_is_not_accused(locktrace, lines):
    log = inside_a_hold("Lock taken for db", "Lock released for db", *lines, count=4)
    assert check(locktrace, log)[2]["verdict"] == "pass"


def test_no_longer_holding_after_every_release_is_no_loss(locktrace):
    lines = [f"[worker-{1 + turn % 2}] {verb} lock db"
             for turn in range(4) for verb in ("Acquired", "Released", "No longer holding")]
    assert check(locktrace, logged(*lines))[2]["verdict"] == "pass"


def test_a_release_that_fails_after_every_hold_is_a_fault(locktrace):
    lines = [f"[worker-{1 + turn % 2}] {line}" for turn in range(4)
             for line in ("Acquired lock db", "Releasing lock db", "Cannot release a lock that's no longer owned")]
    assert verdicts(check(locktrace, logged(*lines))[2])["leases"] == "fail"
