"""What the postgresql reader makes of the server's messages. tests/integration reads a real server's."""
import random

import pytest
from findings import codes_of

TAG = "advisory lock [5,0,1,1]"


def line(ms, pid, message):
    return f"2027-03-01 10:00:{ms // 1000:02}.{ms % 1000:03} UTC [{pid}] app@shop {message}\n"


def ended(ms, pid, sql, took=0):
    return line(ms, pid, f"LOG:  duration: {took}.100 ms  statement: {sql}")


def began(ms, pid, sql):
    return line(ms, pid, f"LOG:  statement: {sql}")


def waits(ms, pid, holder, target=f"ExclusiveLock on {TAG}"):
    return (line(ms, pid, f"LOG:  process {pid} still waiting for {target} after 10.050 ms")
            + line(ms, pid, f"DETAIL:  Process holding the lock: {holder}. Wait queue: {pid}."))


def acquired(ms, pid, target=f"ExclusiveLock on {TAG}"):
    return line(ms, pid, f"LOG:  process {pid} acquired {target} after 20.050 ms")


def deadlock(ms, first, second):
    return (line(ms, 1, "ERROR:  deadlock detected")
            + line(ms, 1, f"DETAIL:  Process 1 waits for {first}; blocked by process 2.")
            + f"\tProcess 2 waits for {second}; blocked by process 1.\n\tProcess 1: SELECT 1\n")


LOCK, TRY, UNLOCK = (f"SELECT pg_{name}(1)" for name in ("advisory_lock", "try_advisory_lock", "advisory_unlock"))
SHARE, UNSHARE = "SELECT pg_advisory_lock_shared(1)", "SELECT pg_advisory_unlock_shared(1)"
XACT, ERROR = "SELECT pg_advisory_xact_lock(1)", "ERROR:  division by zero"
NOT_OWNED = "WARNING:  you don't own a lock of type ExclusiveLock"
CASES = {
    "a grant is printed before the release": (
        [ended(0, 1, LOCK), ended(50, 2, LOCK, 40), ended(59, 1, UNLOCK), ended(70, 2, UNLOCK)],
        "1:0-50 2:50-70", []),
    "statements are logged as they begin": (
        [began(0, 1, LOCK), began(10, 2, LOCK), began(50, 1, UNLOCK), began(70, 2, UNLOCK)], "1:0-50 2:50-70", []),
    "only the try before an unlock succeeded": (
        [ended(0, 1, LOCK), ended(10, 2, TRY), ended(20, 1, UNLOCK), ended(30, 2, TRY), ended(40, 2, UNLOCK)],
        "1:0-20 2:30-40", []),
    "a try fails against a holder from before the log": (
        [ended(10, 2, TRY), ended(20, 1, UNLOCK), ended(30, 3, LOCK), ended(40, 3, UNLOCK)], "3:30-40", []),
    "a lock is held until the last unlock": (
        [ended(0, 1, LOCK), ended(10, 1, LOCK), ended(20, 1, UNLOCK), ended(30, 1, UNLOCK)], "1:0-30", []),
    "a holder steps down to shared": (
        [ended(0, 1, LOCK), ended(10, 1, SHARE), ended(20, 1, UNLOCK), ended(30, 2, SHARE), ended(40, 1, UNSHARE),
         ended(50, 2, UNSHARE)], "1:0-20 1:20-40 2:30-50", []),
    "a transaction's lock": (
        [ended(0, 1, "BEGIN"), ended(10, 1, "SELECT pg_advisory_xact_lock(1)"), ended(20, 1, "ROLLBACK TO a"),
         ended(30, 1, "COMMIT"), ended(40, 2, "select pg_advisory_xact_lock(1)")], "1:10-30 2:40-40", []),
    "a rollback to a savepoint frees only the locks since": (
        [ended(0, 1, "BEGIN; SAVEPOINT a"), ended(10, 1, XACT), ended(20, 1, 'SAVEPOINT "B"'),
         ended(30, 1, 'ROLLBACK WORK TO "B"'), ended(40, 1, "rollback to savepoint A"), ended(50, 1, "COMMIT")],
        "1:10-40", []),
    "an error frees only the locks since the newest savepoint": (
        [ended(0, 1, "BEGIN"), ended(10, 1, XACT), ended(20, 1, "SAVEPOINT a"), line(30, 1, ERROR),
         ended(40, 1, "ROLLBACK TO a; RELEASE a"), line(50, 1, ERROR), ended(60, 1, "ROLLBACK")], "1:10-50", []),
    "a failed transaction runs nothing": (
        [began(0, 1, LOCK), began(5, 1, "BEGIN"), line(10, 1, ERROR), began(20, 1, UNLOCK),
         line(20, 1, "ERROR:  current transaction is aborted"), began(30, 1, "ROLLBACK"), began(40, 1, UNLOCK)],
        "1:0-40", []),
    "AND CHAIN begins another transaction": (
        [ended(0, 1, "BEGIN"), ended(5, 1, "COMMIT AND CHAIN"), ended(10, 1, XACT), ended(20, 1, "END AND NO CHAIN"),
         ended(30, 1, XACT)], "1:10-20 1:30-30", []),
    "a lock that lasts for one statement does not cut a later hold short": (
        [began(0, 1, XACT), began(10, 2, LOCK), began(20, 2, "SELECT 1"), began(30, 1, "SELECT 1"),
         began(40, 2, UNLOCK)], "2:10-40", []),
    "a try for a lock that was known to be free succeeded": (
        [ended(0, 1, XACT), ended(10, 2, TRY), ended(20, 2, TRY), ended(30, 2, "DISCARD ALL")], "1:0-0 2:10-30", []),
    "a try that failed takes none of its session's later holds with it": (
        [began(0, 1, LOCK), began(10, 1, UNLOCK), began(10, 2, TRY), began(20, 2, SHARE), began(30, 2, UNSHARE),
         began(40, 2, LOCK), began(50, 2, UNLOCK), began(60, 1, LOCK), began(70, 1, UNLOCK)],
        "1:0-10 2:20-30 2:40-50 1:60-70", []),
    "a shared hold outlasts its session's failed try": (
        [ended(0, 1, XACT), ended(10, 2, TRY), ended(20, 2, SHARE), ended(30, 1, SHARE), ended(40, 2, UNSHARE),
         ended(50, 1, UNSHARE)], "1:0-0 2:20-40 1:30-50", []),
    "a shared try stands beside other shared holds": (
        [ended(0, 1, XACT), ended(10, 2, "SELECT pg_try_advisory_lock_shared(1)"), ended(20, 1, SHARE),
         ended(30, 1, UNSHARE), ended(40, 2, "DISCARD ALL"), ended(50, 1, XACT)], "1:0-0 2:10-40 1:20-30 1:50-50", []),
    "prepared statements": (
        [ended(0, 1, "PREPARE Take(int, int) AS SELECT pg_advisory_lock($2)"), ended(10, 1, "EXECUTE take(f(5, 6), 1)"),
         ended(20, 1, "EXECUTE give"), line(20, 1, f"DETAIL:  prepare: PREPARE give AS {UNLOCK}")], "1:10-20", []),
    "unlock_all, DISCARD ALL and leaving": (
        [ended(0, 1, LOCK), ended(10, 1, "SELECT pg_advisory_unlock_all()"), ended(20, 2, LOCK),
         ended(30, 2, "DISCARD ALL"), ended(40, 3, LOCK), line(50, 3, "LOG:  disconnection: session time: 0:00:01")],
        "1:0-10 2:20-30 3:40-50", []),
    "a holder is terminated": (
        [ended(0, 1, LOCK), line(10, 1, "FATAL:  terminating connection due to administrator command"),
         ended(20, 2, LOCK), ended(30, 2, UNLOCK)], "1:0-10 2:20-30", ["LE006"]),
    "a holder vanishes": (
        [began(0, 1, LOCK), began(5, 2, LOCK), waits(15, 2, 1), acquired(25, 2), began(300, 2, UNLOCK)],
        "1:0-25 2:25-300", ["LE006"]),
    "an unlock on the wrong connection": (
        [ended(0, 1, LOCK), line(10, 2, NOT_OWNED), ended(10, 2, UNLOCK), ended(20, 1, UNLOCK)], "1:0-20", ["LE004"]),
    "a wait times out": (
        [ended(0, 1, LOCK), waits(20, 2, 1), line(30, 2, "ERROR:  canceling statement due to lock timeout"),
         ended(40, 1, UNLOCK)], "1:0-40", []),
    "waits alone show holds while they are seen": (
        [waits(20, 2, 1), waits(25, 3, 1), acquired(30, 2), acquired(45, 3)], "1:20-30 2:30-45 3:45-45", []),
}
DEADLOCKS = {
    "rows": ("ShareLock on transaction 7", "ShareLock on transaction 8"),
    "tables": ("RowExclusiveLock on relation 9 of database 5", "ShareLock on relation 10 of database 5"),
    "an upgrade": (f"ExclusiveLock on {TAG}", f"ExclusiveLock on {TAG}"),
    "shared requests": (f"ShareLock on {TAG}", "ShareLock on advisory lock [5,0,2,1]"),
}


def sections(locktrace, name):
    events = """select process, event, time / 1000000 % 60000 ms from events
                where event in ('enter', 'exit', 'lose') order by seq"""
    spans, inside = [], {}
    for row in locktrace.json("query", events, name):
        if row["event"] == "enter":
            inside[row["process"]] = len(spans)
            spans.append(f"{row['process']}:{row['ms']}-")
        elif row["process"] in inside:
            spans[inside.pop(row["process"])] += str(row["ms"])
    return " ".join(spans)


@pytest.mark.parametrize("case", CASES)
def test_sections_and_findings(locktrace, case):
    lines, spans, codes = CASES[case]
    name = locktrace.write("postgresql.log", "".join(lines))
    assert (sections(locktrace, name), codes_of(locktrace.json("check", name))) == (spans, codes)


@pytest.mark.parametrize("case", DEADLOCKS)
def test_a_deadlock_fails_with_the_default_settings(locktrace, case):
    name = locktrace.write("postgresql.log", deadlock(100, *DEADLOCKS[case]))
    locktrace("check", name, status=1)
    assert codes_of(locktrace.json("check", name)) == ["SF002"]


@pytest.mark.parametrize("sql, parameters, lock", [
    ("select PG_ADVISORY_LOCK( -5 )", "", "-5"),
    ("SELECT pg_catalog.pg_advisory_lock('7'::int, CAST(42 AS integer))", "", "(7, 42)"),
    ("SELECT pg_advisory_lock($2, $1)", "Parameters: $1 = '42', $2 = '7'", "(7, 42)"),
    ("SELECT pg_advisory_lock(hashtext($1))", "parameters: $1 = 'it''s'", "hashtext('it''s')"),
    ("/* pg_advisory_lock(1) */ SELECT 'pg_advisory_lock(2)', $x$pg_advisory_lock(3)$x$,\n\tpg_advisory_lock(4)",
     "", "4"),
    ("SELECT * FROM pg_advisory_lock(PG_CATALOG.HashText(E'Jobs'))", "", "hashtext('Jobs')"),
    (r"SELECT E'\'pg_advisory_lock(2)''', pg_advisory_lock(4)", "", "4"),
    ("SELECT pg_try_advisory_lock(id) FROM jobs", "", None),
    ("PREPARE p AS SELECT pg_advisory_lock(1)", "", None),
])
def test_keys(locktrace, sql, parameters, lock):
    text = line(0, 1, f"LOG:  duration: 0.100 ms  execute <unnamed>: {sql}")
    name = locktrace.write("postgresql.log", text + (line(0, 1, f"DETAIL:  {parameters}") if parameters else ""))
    rows = locktrace.json("query", "select lock from sections", name)
    assert [row["lock"] for row in rows] == ([lock] if lock else [])


@pytest.mark.parametrize("tag, key", [("5,4294967295,4294967291,1", "-5"), ("5,4294967295,2,2", "-1, 2"),
                                      ("5,0,99,1", "hashtext('jobs')")])
def test_a_wait_is_for_the_lock_that_its_statement_names(locktrace, tag, key):
    target, sql = f"ExclusiveLock on advisory lock [{tag}]", f"SELECT pg_advisory_lock({key})"
    text = (ended(0, 1, sql) + waits(20, 2, 1, target) + line(20, 2, f"STATEMENT:  {sql}")
            + acquired(30, 2, target) + ended(30, 2, sql, 20))
    trace = locktrace.json("check", locktrace.write("postgresql.log", text))["trace"]
    assert (trace["locks"], trace["sections"]) == (1, 2)


@pytest.mark.parametrize("prefix", [
    "2027-03-01 10:00:00.0{ms:02} UTC [{pid}] ",
    "2027-03-01 11:00:00.0{ms:02} CET [{pid}-1] app@shop ",
    "2027-03-01 10:00:00.0{ms:02} UTC [{pid}]: [3-1] user=app,db=shop,app=psql,client=::1 ",
    "2027-03-01 10:00:00.0{ms:02} UTC:10.0.0.9(5000):app@shop:[{pid}]:",
    "< 2027-03-01 10:00:00.0{ms:02} UTC pid={pid} >",
    "[{pid}] 2027-03-01 07:00:00.0{ms:02} -03 ",
    "2027-03-01 10:00:00.0{ms:02} UTC-6b392b98.{pid:x}-",
    "2027-03-01 10:00:00.0{ms:02} UTC {pid} ",
    "2027-03-01 10:00:00.0{ms:02} UTC [{pid}] u{pid}@mail{pid}.example@shop ",
    "2027-03-01 10:00:00.0{ms:02} UTC [{pid}] user=u@x{pid},app=worker@host{pid} ",
    '2027-03-01T10:00:01+00:00 app[postgres.{pid}]: [RED] [7-1]  sql_error_code = 00000 '
    'time_ms = "2027-03-01 10:00:00.0{ms:02} UTC" pid="{pid}" database="shop" ',
    "1803895200.0{ms:02} [{pid}] ",
    "2027-03-01T10:00:00.0{ms:02}+00:00 db1 postgres[{pid}]: [7-1] ",
])
def test_prefixes(locktrace, prefix):
    statements = (0, 1, LOCK), (10, 1, UNLOCK), (20, 2, LOCK), (30, 2, UNLOCK)
    text = "".join(prefix.format(ms=ms, pid=pid) + f"LOG:  00000: statement: {sql}\n" for ms, pid, sql in statements)
    name = locktrace.write("postgresql.log", text)
    assert sections(locktrace, name) == "1:0-10 2:20-30"
    assert locktrace.json("query", "select min(utc) t from events", name)[0]["t"].startswith("2027-03-01T10:00:00")


def test_a_deadlock_under_herokus_prefix(locktrace):
    pieces = deadlock(100, *DEADLOCKS["rows"]).replace(line(100, 1, "")[:-1], " sql_error_code = 40P01 ").splitlines()
    text = "".join(f"2027-03-01T10:00:01+00:00 app[postgres.1]: [RED] [9-{number}] {piece}\n"
                   for number, piece in enumerate(pieces, 1))
    assert codes_of(locktrace.json("check", locktrace.write("heroku.log", text))) == ["SF002"]


@pytest.mark.parametrize("names", [("postgresql-2027-03-01_095900.log", "postgresql-2027-03-01_100000.log"),
                                   ("postgresql.log.2027-03-01-09", "postgresql.log.2027-03-01-10")])
def test_dated_files_are_one_run(locktrace, names):
    old = locktrace.write(names[0], ended(0, 1, LOCK))
    new = locktrace.write(names[1], line(10, 2, NOT_OWNED) + ended(10, 2, UNLOCK) + ended(20, 1, UNLOCK))
    assert codes_of(locktrace.json("check", new, old)) == ["LE004"]


@pytest.mark.parametrize("text, verdict", [
    (ended(30, 2, "SELECT pg_try_advisory_lock(id) FROM jobs"), "inconclusive"),
    (ended(30, 2, f"{LOCK} WHERE false"), "inconclusive"),
    (ended(30, 2, "DO $$ BEGIN PERFORM PG_ADVISORY_LOCK(1); END $$"), "inconclusive"),
    (ended(30, 2, f"EXPLAIN ANALYZE {LOCK}"), "inconclusive"),
    (ended(30, 2, f"BEGIN; {XACT}; PREPARE TRANSACTION 'x'"), "inconclusive"),
    (line(30, 2, ERROR) + line(30, 2, f"STATEMENT:  {LOCK}; SELECT 1/0"), "inconclusive"),
    (line(30, 2, "ERROR:  canceling statement due to lock timeout") + line(30, 2, f"STATEMENT:  {LOCK}"), "pass"),
    (ended(30, 2, f"EXPLAIN {LOCK}"), "pass"),
    (ended(30, 2, f"CREATE FUNCTION f() RETURNS void AS $$ {LOCK} $$ LANGUAGE sql"), "pass"),
    (ended(30, 2, "SELECT * FROM pg_locks WHERE locktype = 'advisory'"), "pass"),
])
def test_a_statement_that_is_not_understood_keeps_the_log_from_passing(locktrace, text, verdict):
    name = locktrace.write("postgresql.log", ended(0, 1, LOCK) + ended(10, 1, UNLOCK) + text)
    assert locktrace.json("check", "--processes", 1, name)["verdict"] == verdict


def test_each_database_has_its_own_locks(locktrace):
    text = ended(0, 1, LOCK) + ended(10, 2, LOCK).replace("@shop", "@crm") + ended(20, 1, UNLOCK)
    assert sections(locktrace, locktrace.write("postgresql.log", text)) == "1:0-20 2:10-"


def healthy_run(generator):
    """Sessions that lock, try and unlock. A release may be printed after the grant that it allows."""
    log = generator.choice([began, ended])
    lines, holders, queue = [], {}, []
    for ms in range(0, 3000, 10):
        pid = generator.choice([pid for pid in range(1, 6) if pid not in dict(queue)])
        shared = generator.random() < 0.3
        if pid in holders:
            lines.append(log(ms, pid, UNSHARE if holders.pop(pid) else UNLOCK))
        elif generator.random() < 0.3:
            lines.append(log(ms, pid, TRY))
            holders.update({} if holders or queue else {pid: False})
        else:
            queue.append((pid, shared))
            lines += [began(ms, pid, SHARE if shared else LOCK)] * (log is began)
        while queue and (not holders or (queue[0][1] and all(holders.values()))):
            granted, shared = queue.pop(0)
            holders[granted] = shared
            if log is ended:
                early = granted != pid and generator.random() < 0.5
                lines.insert(len(lines) - early, ended(ms, granted, SHARE if shared else LOCK, 5))
    return lines


@pytest.mark.parametrize("seed", range(40))
def test_any_stretch_of_a_healthy_log_passes(locktrace, seed):
    generator = random.Random(seed)
    lines = healthy_run(generator)[generator.randrange(100):-generator.randrange(1, 100)]
    locktrace("check", locktrace.write("postgresql.log", "".join(lines)), status=0)


def test_a_long_log_loses_nothing_as_its_memory_is_given_back(locktrace):
    """One hold and one request reach over all the others."""
    turns = [ended(ms, 3, f"SELECT pg_advisory_{'un' * (ms % 2 == 0)}lock(2)") for ms in range(1, 30001)]
    last = [ended(30010, 2, LOCK, 30005), ended(30011, 1, UNLOCK), ended(30020, 2, UNLOCK)]
    spans = sections(locktrace, locktrace.write("postgresql.log", "".join([ended(0, 1, LOCK), *turns, *last])))
    assert spans.split() == ["1:0-30010", *(f"3:{ms}-{ms + 1}" for ms in range(1, 30001, 2)), "2:30010-30020"]


LEAK = [began(100, 1, TRY), began(110, 2, TRY), began(120, 1, TRY), began(130, 1, UNLOCK), began(140, 2, TRY),
        line(900, 1, "LOG:  disconnection: session time: 0:00:01"),
        line(950, 2, "LOG:  disconnection: session time: 0:00:01")]


def test_two_tries_and_one_unlock_keep_a_lock_that_was_free(locktrace):
    name = locktrace.write("postgresql.log", "".join([began(0, 3, LOCK), began(10, 3, UNLOCK), *LEAK]))
    assert sections(locktrace, name) == "3:0-10 1:100-900"


def test_nobody_is_blamed_for_a_try_that_such_a_session_may_have_refused(locktrace):
    name = locktrace.write("postgresql.log", "".join(LEAK))
    assert locktrace.json("check", name)["verdict"] == "pass"
    assert locktrace.json("check", name, "--max-hold", "500ms")["verdict"] == "inconclusive"


def test_a_refused_unlock_is_not_called_a_release(locktrace):
    name = locktrace.write("postgresql.log", "".join(CASES["an unlock on the wrong connection"][0]))
    report = locktrace("check", name, status=1).stdout
    assert "2 tried to release lock 1 while 1 held it" in report and "owner token" not in report
