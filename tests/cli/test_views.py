"""A server's log read with its clients' logs, and several Redis servers read together."""
import random

import pytest

START, LEASE = 1798797600, 2


def command(time, connection, *words):
    return time, f"[0 {connection}] " + " ".join(f'"{word}"' for word in words)


def take(time, connection, token):
    return [command(time, connection, "SET", "locks:job", token, "NX", "PX", LEASE * 1000)]


def release(time, connection, token, held=True):
    return [command(time, connection, "EVALSHA", "0" * 40, 1, "locks:job", token),
            command(time, "lua", "get", "locks:job"), *[command(time, "lua", "del", "locks:job")] * held]


def monitor(lines, offset=0):
    return "".join(f"{START + time + offset:.6f} {text}\n" for time, text in sorted(lines, key=lambda line: line[0]))


def step(time, process, event, **fields):
    return {"time": f"{START + time:.3f}", "process": process, "event": event, "lock": "job", **fields}


def random_holds(rng, paused):
    """(client, token, start, end) of each hold. A paused holder works on while the next one holds."""
    holds, now = [], 0
    count = rng.randint(15, 40)
    victim = rng.randrange(12, count - 2) if paused else None
    for index in range(count):
        busy = {client for client, _, _, end in holds if end > now}
        client = rng.choice([client for client in range(3) if client not in busy]) if index >= 12 else index % 3
        length = LEASE + 1.5 if index == victim else rng.uniform(0.02, 0.9)
        holds.append((client, f"{rng.getrandbits(96):024x}", now, now + length))
        now += min(length, LEASE) + rng.uniform(0.005, 0.2)
    return holds


def check(locktrace, *paths):
    report = locktrace.json("check", *paths)
    return report["verdict"], len(locktrace.json("query", "SELECT process FROM sections", *paths))


def server_lines(holds):
    return [line for client, token, start, end in holds for line in take(start, f"10.0.0.{client}:1", token) +
            release(end, f"10.0.0.{client}:1", token, end - start < LEASE)]


def write_clients(locktrace, holds, name="web", clock=lambda client, time: time):
    for own in {client for client, *_ in holds}:
        locktrace.write(f"logs/{name}-{own}.jsonl", [
            step(clock(own, time), f"{name}-{own}", event) for client, _, start, end in holds if client == own
            for time, event in [(start + 0.002, "enter"), (end - 0.003, "use"), (end - 0.002, "exit")]])


def wrong_clocks(client, time):
    return time + [0, 0.4, 3600][client]


@pytest.mark.parametrize("seed", range(40))
def test_random_runs_with_offset_clocks_count_each_hold_once(locktrace, seed):
    rng = random.Random(seed)
    paused = seed % 2
    holds = random_holds(rng, paused)
    offsets = [rng.choice([0, rng.uniform(-1.5, 1.5), rng.uniform(-40, 40), 3600, -19800.4]) for _ in range(3)]
    server, clients = [], [[], [], []]
    recorded_from = rng.choice([0, 0, 2])
    for index, (client, token, start, end) in enumerate(holds):
        connection, late = f"10.0.0.{client}:{rng.choice([5001, 5002])}", end - start > LEASE
        if index >= recorded_from:
            server += take(start, connection, token)
            server += release(end, connection, token, not late) if not late or rng.random() < 0.5 else []
        fields = {"token": token} if seed % 5 == 0 else {}
        for time, event in (start + rng.uniform(0.001, 0.004), "enter"), (end + rng.uniform(-0.004, 0.004), "exit"):
            clients[client].append(step(time + offsets[client], f"web-{client}", event, **fields))
    locktrace.write("logs/monitor.log", monitor(server))
    for client, events in enumerate(clients):
        locktrace.write(f"logs/web-{client}.jsonl", events)
    expected = ("fail" if paused else "pass", len(holds))
    assert check(locktrace, "logs") == expected
    for (name,) in (row.values() for row in locktrace.json("query", "SELECT DISTINCT process FROM sections", "logs")):
        assert "(" not in name or name.startswith(f"web-{name[4]} (10.0.0.{name[4]}:")
    if seed < 8:
        locktrace("ingest", "logs", "-o", "kept.db")
        locktrace.write("export.jsonl", locktrace("export", "--to", "jsonl", "logs").stdout)
        assert check(locktrace, "kept.db") == check(locktrace, "export.jsonl") == expected


@pytest.mark.parametrize("seed", range(16))
def test_random_redlock_runs_are_judged_by_quorum(locktrace, seed):
    rng = random.Random(seed)
    paused, nodes = seed % 2, rng.choice([3, 5])
    holds = random_holds(rng, paused)
    slow, stall = rng.randrange(nodes), rng.uniform(1, 4)
    for node in range(nodes):
        def arrival(time, node=node):
            return stall + 3 + (time - stall - 3) / 100 if node == slow and stall < time < stall + 3 else time
        lines = []
        for client, token, start, end in holds:
            connection, delay = f"10.0.0.{client}:{5000 + node}", rng.uniform(0, 0.002)
            begin, finish = arrival(start + delay), arrival(end + delay)
            lines += take(begin, connection, token) + release(finish, connection, token, finish - begin < LEASE)
        locktrace.write(f"logs/node-{node}.log", monitor(lines, rng.uniform(-30, 30)))
    assert check(locktrace, "logs") == ("fail" if paused else "pass", len(holds))


def turns(tokens, start=0):
    return [line for index, token in enumerate(tokens) for line in
            take(start + index, f"10.0.0.{index}:{ord(token)}", token * 16) +
            release(start + index + 0.8, f"10.0.0.{index}:{ord(token)}", token * 16)]


def test_servers_that_share_no_token_stay_apart(locktrace):
    locktrace.write("logs/a.log", monitor(turns("ab")))
    locktrace.write("logs/b.log", monitor(turns("cd", start=0.3)))
    report = locktrace.json("check", "logs")
    assert (report["verdict"], len(report["runs"])) == ("pass", 2)


@pytest.mark.parametrize("promoted, verdict", [(1.3, "fail"), (3, "pass")])
def test_an_old_and_a_new_primary_share_their_locks(locktrace, promoted, verdict):
    copied = [command(0.001, "10.0.9.1:6379", "SET", "locks:job", "a" * 16, "PXAT", (START + LEASE) * 1000),
              command(0.801, "10.0.9.1:6379", "del", "locks:job")]
    locktrace.write("logs/old.log", monitor(turns("ab")))
    locktrace.write("logs/new.log", monitor(copied + turns("c", start=promoted), offset=7))
    assert check(locktrace, "logs") == (verdict, 3)


def test_a_token_on_half_of_the_nodes_may_have_had_a_quorum(locktrace):
    locktrace.write("logs/a.log", monitor(turns("abc")))
    locktrace.write("logs/b.log", monitor(turns("ab"), offset=0.0003))
    assert check(locktrace, "logs") == ("inconclusive", 2)


def test_an_attempt_that_an_exists_script_denies_is_a_contender(locktrace):
    def attempt(time, connection, token):
        return [command(time, connection, "evalsha", "1" * 40, 1, "locks:job", token, 2000),
                command(time, "lua", "exists", "locks:job")]
    held = [*attempt(0, "10.0.0.1:1", "a" * 16), command(0, "lua", "set", "locks:job", "a" * 16, "PX", 2000),
            *release(1, "10.0.0.1:1", "a" * 16)]
    assert check(locktrace, locktrace.write("alone.log", monitor(held))) == ("inconclusive", 1)
    denied = attempt(0.5, "10.0.0.2:1", "b" * 16)
    assert check(locktrace, locktrace.write("two.log", monitor(held + denied))) == ("pass", 1)


@pytest.mark.parametrize("second, verdict", [(0.95, "inconclusive"), (2, "inconclusive"), (0.2, "fail")])
def test_clients_that_match_no_server_never_pass_and_fail_only_by_themselves(locktrace, second, verdict):
    locktrace.write("logs/monitor.log", monitor(turns("ab")))
    later = 86400 * 3
    locktrace.write("logs/web.jsonl", [step(later, "A", "enter"), step(later + 1, "A", "exit"),
                                       step(later + second, "B", "enter"), step(later + 3, "B", "exit")])
    assert check(locktrace, "logs") == (verdict, 4)
    assert "match none of the server's" in locktrace("check", "logs").stdout


@pytest.mark.parametrize("last, verdict", [([(0.5, "exit")], "pass"), ([(0.5, "crash")], "pass"), ([], "inconclusive"),
                                           ([(3.5, "use")], "fail"), ([(3.5, "exit")], "fail")])
def test_the_client_settles_a_lease_that_ran_out(locktrace, last, verdict):
    locktrace.write("logs/monitor.log", monitor(take(0, "10.0.0.9:1", "z" * 16) + turns("a", start=3)))
    locktrace.write("logs/web.jsonl", [step(time, "A", event) for time, event in [(0.002, "enter"), *last]])
    assert check(locktrace, "logs") == (verdict, 2)


@pytest.mark.parametrize("last, verdict", [([(0.81, "exit")], "pass"), ([(1.5, "exit")], "inconclusive"),
                                           ([(1.5, "use"), (1.6, "exit")], "fail")])
def test_a_client_that_goes_on_after_its_release(locktrace, last, verdict):
    locktrace.write("logs/monitor.log", monitor(turns("ab")))
    locktrace.write("logs/web.jsonl", [step(time, "A", event, token="a" * 16) for time, event in [(0, "enter"), *last]])
    assert check(locktrace, "logs") == (verdict, 2)


def test_a_finding_cites_both_views_also_from_a_database(locktrace):
    sample = locktrace.root / "samples/outage"
    locktrace("ingest", "--format", sample / "format.yaml", sample / "monitor.log", sample / "hosts", "-o", "kept.db")
    report = locktrace("check", "kept.db", status=1).stdout
    overlap = report[:report.index("FAIL  leases")]
    assert "monitor.log:6 " in overlap and "billing-1.log:2 " in overlap and "billing-1.log:6 " in overlap
    assert "Its clock is 1 h ahead of the server's" in report


@pytest.mark.parametrize("seed", range(24))
def test_a_short_capture_hides_no_overlap_and_makes_none(locktrace, seed):
    rng = random.Random(seed)
    holds = random_holds(rng, seed % 2)
    first = rng.randrange(3)
    locktrace.write("logs/monitor.log", monitor(server_lines(holds[first:first + 9])))
    write_clients(locktrace, holds, clock=wrong_clocks)
    assert check(locktrace, "logs") == ("fail" if seed % 2 else "pass", len(holds))


def test_an_overlap_outside_the_capture_never_passes_in_an_unsure_format(locktrace):
    holds = random_holds(random.Random(1), paused=True)
    locktrace.write("logs/monitor.log", monitor(server_lines(holds[:9])))
    write_clients(locktrace, holds)
    locktrace.write("format.yaml", "name: web\nunsure: [sections]\nrules:\n" + "".join(
        f"  - {{match: 'time\": \"(?<time>[0-9.]+).*\"{event}\"', event: {event}}}\n" for event in ("enter", "exit")))
    assert check(locktrace, "--format", "format.yaml", "logs") == ("inconclusive", len(holds))


def write_second_logs(locktrace, holds, name, hour, native):
    for own in range(3):
        steps = [pair for client, _, start, end in holds if client == own
                 for pair in [(start + 0.003, "enter"), (end - 0.001, "exit")]]
        if native:
            locktrace.write(f"logs/store-{own}.jsonl",
                            [step(time + 3600 * (hour - 10), f"{name}-{own}", event) for time, event in steps])
        else:
            verbs = {"enter": "acquired", "exit": "released"}
            locktrace.write(f"logs/hosts/{name}-{own}.log", "".join(
                f"2027-01-01 {hour}:00:{time:06.3f} INFO billing: {verbs[event]} lock job\n" for time, event in steps))


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("name, hour", [("web", 10), ("web", 11), ("pod", 10), ("pod", 11)])
@pytest.mark.parametrize("shared", [slice(0, None), slice(14, 20)])
def test_a_client_in_two_logs_is_no_second_holder(locktrace, shared, name, hour, native, paused):
    """The second log may have other words, other names, another zone and another period."""
    holds = random_holds(random.Random(5), paused)
    locktrace.write("logs/monitor.log", monitor(server_lines(holds)))
    write_clients(locktrace, holds[:shared.stop])
    write_second_logs(locktrace, holds[shared.start:], name, hour, native)
    assert check(locktrace, "logs")[0] == ("fail" if paused else "inconclusive")


def test_a_client_that_enters_with_the_holder_and_leaves_earlier_is_a_second_holder(locktrace):
    holds = random_holds(random.Random(5), paused=False)
    locktrace.write("logs/monitor.log", monitor(server_lines(holds)))
    client, token, start, end = max(holds[1:-1], key=lambda hold: hold[3] - hold[2])
    write_clients(locktrace, sorted([*holds, ((client + 1) % 3, token, start, end - 0.3)], key=lambda hold: hold[2]))
    assert check(locktrace, "logs") == ("fail", len(holds) + 1)


def test_the_outage_sample_blames_the_same_holders_with_all_its_logs(locktrace):
    report = locktrace("check", locktrace.root / "samples/outage", status=1).stdout
    assert report.startswith("FAIL  mutual-exclusion  billing-1 (10.0.4.11:40112) and billing-2 (10.0.4.12:51870) held")
    assert "seems to show the same hold" in report and "WF007" not in report


@pytest.mark.parametrize("seed", range(12))
def test_clients_go_to_their_own_server_when_two_have_the_same_key(locktrace, seed):
    rng = random.Random(seed)
    count = 0
    for name in "api", "web":
        holds = random_holds(rng, paused=False)
        count += len(holds)
        locktrace.write(f"logs/monitor-{name}.log", monitor(server_lines(holds)))
        write_clients(locktrace, holds, name, wrong_clocks)
    assert check(locktrace, "logs") == ("pass", count)
    assert check(locktrace, "--exclude", "monitor-api.log", "logs")[0] != "pass"


@pytest.mark.parametrize("jump", [4, 3600])
def test_a_clock_that_is_set_inside_a_hold_proves_no_late_work(locktrace, jump):
    holds = random_holds(random.Random(2), paused=False)
    moment = holds[7][2] + 0.01
    locktrace.write("logs/monitor.log", monitor(server_lines(holds)))
    write_clients(locktrace, holds, clock=lambda client, time: time + jump * (client == 1 and time > moment))
    assert check(locktrace, "logs") == ("pass", len(holds))


def test_a_token_anywhere_in_the_line_gives_any_offset(locktrace):
    locktrace.write("logs/monitor.log", monitor(turns("ab")))
    locktrace.write("logs/web.jsonl", [step(55555, "A", "enter", note=f"value={'b' * 16}."),
                                       step(55555.8, "A", "exit")])
    assert check(locktrace, "logs") == ("pass", 2)


def test_a_capture_that_ends_inside_a_hold_cannot_show_its_renewals(locktrace):
    locktrace.write("logs/monitor.log", monitor(turns("ab") + take(2, "10.0.0.9:1", "z" * 16)))
    locktrace.write("logs/web.jsonl", [step(2.002, "A", "enter"), step(9, "A", "use"), step(9.1, "A", "exit")])
    assert check(locktrace, "logs") == ("pass", 3)


def test_a_use_after_the_clients_own_exit_is_kept(locktrace):
    locktrace.write("logs/monitor.log", monitor(turns("ab")))
    locktrace.write("logs/web.jsonl", [step(0.002, "A", "enter"), step(0.8, "A", "exit"), step(1.002, "B", "enter"),
                                       step(1.5, "A", "use"), step(1.8, "B", "exit")])
    assert check(locktrace, "logs") == ("fail", 2)


def test_an_exit_in_whole_seconds_does_not_show_that_the_holder_had_stopped(locktrace):
    lines = take(0, "10.0.0.0:1", "z" * 16) + turns("a", start=2.1) + take(9, "10.0.0.0:1", "y" * 16)
    locktrace.write("logs/monitor.log", monitor(lines + release(9.5, "10.0.0.0:1", "y" * 16)))
    locktrace.write("logs/web.jsonl", [{**step(0, "A", event, token="z" * 16), "time": START + time}
                                       for time, event in [(0, "enter"), (2, "exit")]])
    assert check(locktrace, "logs") == ("inconclusive", 3)


def test_lock_takes_the_servers_name_and_keeps_the_clients_holds(locktrace):
    locktrace.write("logs/monitor.log", monitor(take(0, "10.0.0.9:1", "z" * 16) + turns("a", start=3)))
    locktrace.write("logs/web.jsonl", [step(0.002, "A", "enter"), step(3.5, "A", "exit"),
                                       step(4, "A", "enter", lock="mail"), step(5, "A", "exit", lock="mail")])
    assert check(locktrace, "--lock", "locks:job", "logs") == ("fail", 2)


@pytest.mark.parametrize("slow", range(3))
def test_a_node_that_stalls_for_most_of_its_log_gives_no_offset(locktrace, slow):
    holds = random_holds(random.Random(3), paused=False)
    stall, wake = holds[3][2], holds[-1][3]
    for node in range(3):
        lines = [(wake + time / 1000 if node == slow and time >= stall else time, text)
                 for time, text in server_lines(holds)]
        locktrace.write(f"logs/node-{node}.log", monitor(lines, offset=node))
    write_clients(locktrace, holds)
    assert check(locktrace, "logs") == ("pass", len(holds))


def test_hosts_that_first_enter_in_the_same_second_are_all_read(locktrace):
    for number, host in enumerate(["web-a", "web-b", "web-c"]):
        locktrace.write(f"logs/{host}.log", "".join(
            f"Jan  1 10:00:{turn * (5 + number):02} {host} app[77]: lock {word} for job\n"
            for turn in range(8) for word in ("obtained", "released")))
    assert check(locktrace, "logs")[1] == 24


def test_every_command_counts_each_hold_once(locktrace):
    holds = random_holds(random.Random(4), paused=False)
    locktrace.write("logs/monitor.log", monitor(server_lines(holds)))
    write_clients(locktrace, holds, clock=wrong_clocks)
    assert locktrace("stats", "logs").stdout.startswith(f"{len(holds)} entries by 3 processes")
    assert locktrace("replay", "logs").stdout.count(" enter ") == len(holds)
    assert f" {len(holds)} sections; none overlap" in locktrace("report", "logs", "-o", "-").stdout


def codes(locktrace, *paths):
    return {finding["code"] for check in locktrace.json("check", *paths)["checks"] for finding in check["findings"]
            if finding["severity"] != "note"}


def test_asking_again_does_not_show_that_a_holder_had_stopped_in_time(locktrace):
    later = take(9, "10.0.0.0:1", "y" * 16) + release(9.5, "10.0.0.0:1", "y" * 16)
    locktrace.write("monitor.log", monitor(take(0, "10.0.0.0:1", "z" * 16) + turns("a", start=3) + later))
    locktrace("ingest", "monitor.log", "-o", "kept.db")
    locktrace.write("export.jsonl", locktrace("export", "--to", "jsonl", "monitor.log").stdout)
    for path in "monitor.log", "kept.db", "export.jsonl":
        assert codes(locktrace, path) == {"LE006"}
    for left, verdict in (1, "pass"), (8, "fail"):
        locktrace.write("web.jsonl", [step(0.002, "A", "enter"), step(left, "A", "exit")])
        assert check(locktrace, "monitor.log", "web.jsonl") == (verdict, 3)


def test_a_hold_that_the_logs_do_not_settle_is_not_called_unread(locktrace):
    locktrace.write("logs/monitor.log", monitor(turns("ab")))
    locktrace.write("logs/web.jsonl", [step(500, "A", "enter"), step(501, "A", "exit")])
    locktrace("ingest", "logs", "-o", "kept.db")
    locktrace.write("export.jsonl", locktrace("export", "--to", "jsonl", "logs").stdout)
    for path in "logs", "kept.db", "export.jsonl":
        assert codes(locktrace, path) - {"ME010"} == {"ME017"}
    text = " ".join(locktrace("check", "logs").stdout.split())
    assert "web.jsonl:1: this client's holds match none" in text and "not read" not in text


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("styles", ["json python json", "json python go", "go python python"])
def test_each_client_may_have_its_own_format(locktrace, styles, paused):
    holds = random_holds(random.Random(5), paused)
    locktrace.write("logs/monitor.log", monitor(server_lines(holds)))
    write_clients(locktrace, [hold for hold in holds if styles.split()[hold[0]] == "json"])
    words = {"python": ("2027-01-01 10:00:{:06.3f} INFO [web-{}] billing: {} lock job\n", "acquired", "released"),
             "go": ("2027/01/01 10:00:{:09.6f} worker=web-{} {} mutex for job\n", "Acquired the", "Releasing the")}
    for own, style in enumerate(styles.split()):
        if style in words:
            line, takes, drops = words[style]
            locktrace.write(f"logs/web-{own}.log", "".join(
                line.format(start + 0.002, own, takes) + line.format(end - 0.002, own, drops)
                for client, _, start, end in holds if client == own))
    assert check(locktrace, "logs") == ("fail" if paused else "pass", len(holds))
    assert all("web-" in row["process"] for row in locktrace.json("query", "SELECT process FROM sections", "logs"))
    assert "The clients' logs were read with a drafted format" in locktrace("check", "logs").stdout


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("file_of, offsets", [(lambda host, job: host, [0.7, -1.1, 30]),
                                              (lambda host, job: job, [0.7] * 3)], ids=["by host", "by job"])
def test_jobs_with_one_hold_each_show_their_hosts_offset_together(locktrace, file_of, offsets, paused):
    holds, files = random_holds(random.Random(5), paused), {}
    locktrace.write("logs/monitor.log", monitor(server_lines(holds)))
    for job, (host, _, start, end) in enumerate(holds):
        files.setdefault(file_of(host, job), []).extend([step(start + offsets[host] + 0.002, f"job-{job}", "enter"),
                                                         step(end + offsets[host] - 0.002, f"job-{job}", "exit")])
    for name, events in files.items():
        locktrace.write(f"logs/cron-{name}.jsonl", events)
    assert check(locktrace, "logs") == ("fail" if paused else "pass", len(holds))


@pytest.mark.parametrize("untimed, verdict", [(True, "inconclusive"), (False, "fail")])
def test_a_servers_hold_with_no_time_may_be_any_lone_hold_of_a_client(locktrace, untimed, verdict):
    def statement(time, pid, function):
        prefix = "" if time is None else f"{START + time:.3f} "
        return f"{prefix}[{pid}] LOG:  statement: SELECT pg_advisory_{function}(1)\n"

    holds = random_holds(random.Random(1), paused=False)
    locktrace.write("logs/postgresql.log", "".join(
        [statement(None, 9, "lock"), statement(None, 9, "unlock")] * untimed +
        [statement(time, client + 1, function) for client, _, start, end in holds
         for time, function in [(start, "lock"), (end, "unlock")]]))
    _, _, start, end = max(holds[12:], key=lambda hold: hold[3] - hold[2])
    other = next(client for client in range(3) if (client, start) not in [(hold[0], hold[2]) for hold in holds])
    write_clients(locktrace, sorted([*holds, (other, "", start + 0.2, end - 0.2)], key=lambda hold: hold[2]),
                  clock=lambda _, time: time - 3600)
    assert check(locktrace, "logs")[0] == verdict
