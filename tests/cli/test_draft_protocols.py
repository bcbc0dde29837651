"""What a draft reads beyond the sections: each habit with a run that passes, and one that must not."""
import pytest
from drafted import timed, turns

ME, QC, MB, SF = "mutual-exclusion", "queue-consistency", "message-bounds", "starvation-freedom"
RA = ("--algorithm", "ricart-agrawala", "--ending", "complete")
CENTRAL = ("--algorithm", "coordinator", "--ending", "complete")
CS = ("node {} enters the CS", "node {} leaves the CS")


def verdicts(locktrace, files, *options):
    for name, text in ({"run.log": files} if isinstance(files, str) else files).items():
        locktrace.write(f"logs/{name}", text)
    return {check["name"]: check["verdict"] for check in locktrace.json("check", "logs", *options)["checks"]}


def count(locktrace, where, *options):
    return int(locktrace("query", "--output", "csv", f"SELECT count(*) FROM events WHERE {where}", "logs",
                         *options).stdout.split()[1])


def rounds(*lines, order=(1, 2, 3, 1, 2, 3)):
    """For each turn, the lines and then the section. A line with {peer} comes once for each other node."""
    return [text for turn, me in enumerate(order) for line in (*lines, *[step.format("{me}") for step in CS])
            for peer in ([n for n in (1, 2, 3) if n != me] if "{peer}" in line else [0])
            for text in [line.format(me=me, peer=peer, turn=turn + 1)]]


SENDS = ("node {me} sent REQUEST to node {peer}", "node {peer} sent REPLY to node {me}")


@pytest.mark.parametrize("line", ["node {me} would like the CS", "node {me} sent REQUEST to node {peer}",
                                  "node {peer} received REQUEST from node {me}", "node {me} asks node {peer}"])
def test_a_request_in_any_form_starts_one_wait(locktrace, line):
    assert verdicts(locktrace, timed(*rounds(line)), *RA)[SF] == "pass"
    assert count(locktrace, "event = 'request'", *RA) == 6
    assert verdicts(locktrace, timed(*rounds(line)[:-2]), *RA)[SF] != "pass"


def test_a_pause_before_the_request_is_no_request(locktrace):
    pause = "node {me} sleeps before its next request"
    lines = [*rounds(pause, "node {me} wants the CS"), pause.format(me=1)]
    assert verdicts(locktrace, timed(*lines), *RA)[SF] == "pass"


def test_a_request_that_timed_out_is_not_joined_to_the_next(locktrace):
    lines = rounds("node {me} requests the CS", "node {me} timed out", "node {me} requests the CS")
    assert verdicts(locktrace, timed(*lines), *RA, "--max-wait", "1500ms")[SF] == "pass"
    assert verdicts(locktrace, timed(*lines), *RA, "--max-wait", "500ms")[SF] == "fail"


def test_one_side_of_each_message_settles_the_bounds(locktrace):
    assert verdicts(locktrace, timed(*rounds(*SENDS)), *RA)[MB] == "pass"
    assert verdicts(locktrace, timed(*rounds(SENDS[0], *SENDS)), *RA)[MB] != "pass"


def test_a_wish_does_not_excuse_a_request_that_arrives_twice(locktrace):
    lines = rounds("node {me} wants the CS", "node {peer} received REQUEST from node {me}")
    assert verdicts(locktrace, timed(*lines), *RA)[MB] == "pass"
    assert verdicts(locktrace, timed(*lines[:3], lines[1], *lines[3:]), *RA)[MB] != "pass"


def test_a_message_that_is_told_twice_counts_once(locktrace):
    lines = rounds("node {me} is sending a REQUEST to node {peer} now", *SENDS)
    assert verdicts(locktrace, timed(*lines), *RA)[MB] == "pass"
    assert count(locktrace, "event = 'send'", *RA) == 24


def test_a_line_that_may_be_a_message_keeps_the_bounds_open_until_the_user_decides(locktrace):
    assert verdicts(locktrace, timed(*rounds(*SENDS), "node 2 sent a message again"), *RA)[MB] == "inconclusive"
    draft = locktrace("format", "draft", "logs", *RA).stdout
    assert "node 2 sent a message again\n  - messages\n" in draft
    locktrace.write("kept.yaml", draft)
    locktrace.write("checked.yaml", draft[:draft.index("unsure:")])
    assert verdicts(locktrace, {}, "--format", "kept.yaml", *RA)[MB] == "inconclusive"
    assert verdicts(locktrace, {}, "--format", "checked.yaml", *RA)[MB] == "pass"


def test_with_an_algorithm_a_line_past_the_first_sample_counts(locktrace):
    def log(*last):
        return "".join(f"{1798797600 + n}.000 {line}\n" for n, line in enumerate([*rounds(*SENDS) * 200, *last]))
    assert verdicts(locktrace, log(), *RA)[MB] == "pass"
    assert verdicts(locktrace, log("node 2 sent a message again"), *RA)[MB] == "inconclusive"


def test_a_send_that_failed_and_was_tried_again_is_no_surplus(locktrace):
    lines = ["node 1 sending REQUEST to node 2", "node 1 failed to send REQUEST to node 2",
             *rounds("node {me} sending REQUEST to node {peer}", SENDS[1])]
    assert verdicts(locktrace, timed(*lines), *RA)[MB] != "fail"
    assert count(locktrace, "event = 'send' AND message = 'request'", *RA) == 13


@pytest.mark.parametrize("ports, listens", [((6003, 6001, 6002), True), ((6001, 6002, 6003), False)])
def test_ports_name_the_peers(locktrace, ports, listens):
    text = timed(*[f"node {n} listening on {port}" for n, port in enumerate(ports, 1) if listens], *rounds(*SENDS))
    for n, port in enumerate(ports, 1):
        text = text.replace(f"to node {n}", f"to 10.0.0.1:{port}")
    assert verdicts(locktrace, text, *RA)[MB] == "pass"
    assert count(locktrace, "process = '1' AND peer = '3' AND message = 'request'", *RA) == 2


def test_a_peer_that_is_the_subject_of_a_line_is_the_sender(locktrace):
    def own(me, peer):
        return f"sent REQUEST to node {peer}\nnode {peer} replied\nentered CS\nleft CS\n" * 2
    verdicts(locktrace, {"n1.log": own(1, 2), "n2.log": own(2, 1)}, *RA)
    assert (count(locktrace, "event = 'receive'", *RA), count(locktrace, "event = 'send'", *RA)) == (4, 4)


@pytest.mark.parametrize("first, verdict", [(1, "pass"), (2, "fail")])
def test_stamps_give_the_order_of_service(locktrace, first, verdict):
    second = 3 - first
    lines = ["node 1 sent REQUEST to node 2 ts=4", "node 2 sent REQUEST to node 1 ts=7",
             "node 2 received REQUEST from node 1 ts=4", "node 1 received REQUEST from node 2 ts=7"]
    for me, peer in ((first, second), (second, first)):
        lines += [f"node {peer} sent REPLY to node {me}", f"node {me} received REPLY from node {peer}",
                  *turns(*CS, [me])]
    assert verdicts(locktrace, timed(*lines), *RA)[QC] == verdict


def test_lamport_clocks_are_read_unless_they_go_back(locktrace):
    lines = [f"{line} at clock {clock}" for clock, line in enumerate(turns(*CS))]
    assert verdicts(locktrace, timed(*lines))["clocks"] == "pass"
    assert verdicts(locktrace, timed(*lines, *lines))["clocks"] == "skipped"


def central(words, served):
    """Clients 1, 2 and 3 ask while 4 holds the lock, twice over."""
    request, grant, release = words
    return [request.format(4), grant.format(4), *[request.format(n) for n in (1, 2, 3)], release.format(4),
            *turns(grant, release, served)] * 2


@pytest.mark.parametrize("words", [
    ("REQUEST | from={}", "GRANT | to={}", "RELEASE | from={}"),
    ("got request of client {}", "sent OK to client {}", "got release of client {}"),
    ("in: pid {} recv code 5", "out: pid {} send GRANT", "in: pid {} recv code 6"),
    ("kind 1, client {}", "kind 2, client {}", "kind 3, client {}"),
    ("[REQUEST] src={} dst=0", "[GRANT] src=0 dst={}", "[RELEASE] src={} dst=0"),
    ("received 0 from client {}", "turno de client {}", "received 2 from client {}"),
])
def test_a_coordinators_own_log_settles_all_four(locktrace, words):
    fair = verdicts(locktrace, timed(*central(words, (1, 2, 3))), *CENTRAL)
    assert [fair[name] for name in (ME, QC, MB, SF)] == ["pass"] * 4
    assert verdicts(locktrace, timed(*central(words, (3, 2, 1))), *CENTRAL)[QC] == "fail"


def test_a_grant_whose_release_is_past_the_end_still_shows_who_was_passed_over(locktrace):
    lines = central(("REQUEST | from={}", "GRANT | to={}", "RELEASE | from={}"), (2, 3, 1))
    assert verdicts(locktrace, timed(*lines[:-1]), *CENTRAL)[QC] == "fail"


def test_a_client_that_is_never_granted_starves(locktrace):
    lines = central(("REQUEST client={}", "GRANT client={}", "RELEASE client={}"), (1, 2, 3))
    assert verdicts(locktrace, timed(*lines, "REQUEST client=5"), *CENTRAL)[SF] == "fail"


def test_a_line_with_a_kind_and_two_processes_may_be_a_message(locktrace):
    lines = rounds("node {me} REQUEST node {peer}", SENDS[1])
    assert verdicts(locktrace, timed(*lines), *RA)[MB] == "inconclusive"


def test_a_coordinators_printed_queue_is_read(locktrace):
    lines = central(("REQUEST | from={}", "GRANT | to={}", "RELEASE | from={}"), (1, 2, 3))
    lines[5:5] = ["queue is now [1, 2, 3]"]
    assert verdicts(locktrace, timed(*lines), *CENTRAL)[QC] == "pass"
    assert count(locktrace, "event = 'queue'", *CENTRAL) == 1


def test_clients_that_connect_again_start_another_run(locktrace):
    run = ["client 1 connected", "REQUEST | from=1", "GRANT | to=1", "client 2 connected", "RELEASE | from=1",
           *[f"{step}={n}" for n in (2, 1, 2) for step in ("REQUEST | from", "GRANT | to", "RELEASE | from")]]
    locktrace.write("a.log", timed(*run, "REQUEST | from=2", *run))
    report = locktrace.json("check", "a.log", *CENTRAL)
    assert (len(report["runs"]), report["trace"]["sections"]) == (2, 8)


def test_a_run_that_is_stuck_before_any_entry(locktrace):
    stuck = ["node 1 wants the CS", "node 2 wants the CS", "node 3 wants the CS",
             *[f"node 4 sent REPLY to node {n}" for n in (1, 2, 3)]]
    assert verdicts(locktrace, timed(*stuck), *RA)[SF] == "fail"
    answered = [f"node {n} sent REPLY to node 1" for n in (2, 3)]
    assert verdicts(locktrace, timed(*stuck, *answered), *RA)[SF] == "inconclusive"


def test_fields_with_no_spaces_between_them(locktrace):
    lines = [f"{1798797600000 + 5000 * n}:{line}\n" for n, line in enumerate(turns("{}-Start", "{}-End"))]
    assert verdicts(locktrace, "".join(lines))[ME] == "pass"


@pytest.mark.parametrize("lines", [
    ("node {} > 1. Enter the critical section", "node {} > 2. Exit"),
    ("node {} > Enter 1 to lock the resource", "node {} > Enter 2 to release the resource"),
    ("node {} entered the CS 4 times", "node {} left the CS 4 times"),
    ("node {} sent a grant to node 9", "node {} received a release from node 9"),
])
def test_a_menu_a_total_or_a_reply_is_not_the_entry(locktrace, lines):
    assert verdicts(locktrace, timed(*turns(*lines)), *RA)[ME] != "pass"


def test_a_menu_beside_the_real_entries_leaves_a_pass(locktrace):
    lines = rounds("node {me} > 1) Enter critical section", "node {me} > 2) Exit")
    assert verdicts(locktrace, timed(*lines))[ME] == "pass"


@pytest.mark.parametrize("verbs", [("grabbed", "dropped"), ("snatched", "ditched")])
def test_no_pass_while_a_process_does_something_else_with_the_lock(locktrace, verbs):
    lines = turns("w{} acquired the lock", "w{} released the lock", (1, 2) * 3)
    assert verdicts(locktrace, timed(*lines, *[f"w3 {verb} the lock" for verb in verbs]))[ME] == "inconclusive"


def test_a_wish_in_unknown_words_leaves_a_pass(locktrace):
    assert verdicts(locktrace, timed(*rounds("node {me} fancies the CS")))[ME] == "pass"


def test_an_entry_that_is_printed_before_the_replies_is_not_accused(locktrace):
    def own(me, peer, first):
        turn = f"entering CS\nsent REQUEST to node {peer}\ngot REPLY from node {peer}\nleaving CS\n"
        other = f"got REQUEST from node {peer}\nsent REPLY to node {peer}\n"
        return (turn + other if first else other + turn) * 2
    assert "fail" not in verdicts(locktrace, {"n1.log": own(1, 2, True), "n2.log": own(2, 1, False)}, *RA).values()


def test_entering_that_is_printed_before_the_requests_is_not_accused(locktrace):
    lines = ["node 1 entering CS", "node 1 sent REQUEST to node 2", "node 2 entering CS",
             "node 2 sent REQUEST to node 1", "tick", "node 1 leaving CS", "node 2 leaving CS"]
    assert verdicts(locktrace, timed(*lines * 2), *RA)[ME] == "inconclusive"
    assert verdicts(locktrace, timed(*lines * 2).replace("entering", "is inside the"), *RA)[ME] == "fail"


def test_an_export_and_a_database_keep_what_a_draft_is_unsure_of(locktrace):
    lines = [*turns("w{} blorp", "w{} zang"), "w1 blorp", "w2 blorp", "tick", "w1 zang", "w2 zang"]
    assert verdicts(locktrace, timed(*lines))[ME] == "inconclusive"
    locktrace.write("out.jsonl", locktrace("export", "--to", "jsonl", "logs").stdout)
    locktrace("ingest", "-o", "out.db", "logs")
    for path in ("out.jsonl", "out.db"):
        assert "the wrong lines for entering" in " ".join(locktrace("check", path, status=3).stdout.split())


def test_unsure_takes_only_its_own_words(locktrace):
    locktrace.write("f.yaml", "rules: [{match: x, event: enter}]\nunsure: [clocks]\n")
    locktrace.write("a.log", "x\n")
    assert "f.yaml:2" in locktrace("check", "--format", "f.yaml", "a.log", status=2).stderr


RECEIVES = ("node {peer} received REQUEST from node {me}", "node {me} received REPLY from node {peer}")
BOTH_SIDES = (SENDS[0], RECEIVES[0], SENDS[1], RECEIVES[1])


def by_node(text):
    """The timed lines, in a file for each node."""
    return {f"node{node}.log": "".join(line for line in text.splitlines(True) if line.split()[2] == node)
            for node in "123"}


def test_the_time_in_a_heading_beats_a_coarser_one_in_the_text(locktrace):
    text = "".join(f"[app]12:00:00.{turn}10 node {me} enters the CS at 12:00:00\n"
                   f"[app]12:00:00.{turn}90 node {me} leaves the CS\n" for turn, me in enumerate((1, 2, 1, 2)))
    assert verdicts(locktrace, text)[ME] == "pass"


@pytest.mark.parametrize("second_exit, verdict", [("00.900", "inconclusive"), ("03.500", "fail")])
def test_entries_cut_to_whole_seconds_fail_only_by_more_than_a_second(locktrace, second_exit, verdict):
    first_exit = "00.400" if verdict != "fail" else "03.400"
    files = {f"{me}.log": f"node {me} enters the CS at 12:00:00\nnode {me} leaves the CS at 12:00:{end}\n"
             for me, end in ((1, first_exit), (2, second_exit))}
    assert verdicts(locktrace, files)[ME] == verdict


def test_a_random_id_may_hold_a_known_word(locktrace):
    ids = iter([*(f"q{a}z{b}k" for a in "BCDFGH" for b in "JVWX")][:11] + ["qzReqTo"])
    lines = []
    for me in (1, 2, 3, 1, 2, 3):
        for peer in {1, 2, 3} - {me}:
            name = next(ids)
            lines += [f"node {me} sent REQUEST {name} to node {peer}", f"node {peer} got REQUEST {name} from node {me}"]
        lines += turns(*CS, names=[me])
    assert verdicts(locktrace, timed(*lines), *RA)[MB] == "pass"
    assert count(locktrace, "event = 'receive'", *RA) == 12


def test_a_farewell_does_not_excuse_a_repeated_request(locktrace):
    farewells = [line for me, peer in ((1, 2), (2, 3), (3, 1))
                 for line in (f"node {me} sent TERMINATE to node {peer}", f"node {peer} got TERMINATE from node {me}")]
    assert verdicts(locktrace, timed(*rounds(*BOTH_SIDES), *farewells), *RA)[MB] == "pass"
    assert verdicts(locktrace, timed(*rounds(*BOTH_SIDES[:2], *BOTH_SIDES), *farewells), *RA)[MB] == "fail"


def test_requests_in_unknown_words_keep_the_bounds_from_passing(locktrace):
    unknown = ("node {me} sent BLIP to potter {peer}", "node {peer} received BLIP from potter {me}")
    assert verdicts(locktrace, timed(*rounds(*unknown, *unknown, *BOTH_SIDES[2:])), *RA)[MB] != "pass"


def test_the_only_message_of_a_ring_is_its_token(locktrace):
    lines = [line for me in (1, 2, 3, 1, 2, 3) for line in (
        *turns(*CS, names=[me]), f"node {me} sent OK to node {me % 3 + 1}", f"node {me % 3 + 1} got OK from node {me}")]
    assert verdicts(locktrace, timed(*lines), "--algorithm", "token-ring")[QC] == "pass"


def test_a_release_that_nobody_receives_is_no_message_of_ricart_agrawala(locktrace):
    lines = [text for line in rounds(*BOTH_SIDES)
             for text in ([line, line[:7] + "sent release to all"] if "leaves" in line else [line])]
    assert verdicts(locktrace, timed(*lines), *RA)[MB] == "pass"
    assert count(locktrace, "event = 'send'", *RA) == 24


def test_receives_count_a_send_that_was_tried_again(locktrace):
    attempt = "node {me} sending REQUEST to node {peer}"
    lines = rounds(attempt, *BOTH_SIDES[1:])
    retried = [lines[0], "node 1 failed to send REQUEST to node 2", *lines]
    assert verdicts(locktrace, timed(*retried), *RA)[MB] == "pass"
    assert verdicts(locktrace, timed(*retried[:5], *retried[4:]), *RA)[MB] != "pass"


def test_wishes_in_another_file_than_the_entries(locktrace):
    lines = timed(*rounds("node {me} wants the CS")).splitlines(True)
    files = {"wishes.log": "".join(lines[::3]), "work.log": "".join(line for line in lines if "wants" not in line)}
    assert verdicts(locktrace, files, "--ending", "complete")[SF] == "pass"


@pytest.mark.parametrize("tail, ending, verdict", [
    ([], "complete", "pass"), ([1, 3], "complete", "fail"), ([1, 3], "cut", "pass"), ([1], "complete", "skipped")])
def test_requests_that_show_only_in_the_receivers_files(locktrace, tail, ending, verdict):
    lines = [*rounds(*RECEIVES), *[RECEIVES[0].format(me=2, peer=peer) for peer in tail]]
    assert verdicts(locktrace, by_node(timed(*lines)), *RA[:3], ending)[SF] == verdict


def test_a_request_that_was_received_twice_is_not_left_waiting(locktrace):
    lines = rounds(*RECEIVES)
    assert verdicts(locktrace, by_node(timed(*lines[:2], *lines)), *RA)[SF] == "skipped"


@pytest.mark.parametrize("starved, verdict", [(False, "pass"), (True, "skipped")])
def test_sends_alone_show_that_a_token_went_in_turns(locktrace, starved, verdict):
    lines, holder = [f"node 3 sent REQUEST to node {peer}" for peer in (1, 2) if starved], 1
    for me in (2, 1, 2, 1, 2, 1):
        lines += [f"node {me} sent REQUEST to node {peer}" for peer in {1, 2, 3} - {me}]
        lines += [f"node {holder} sent TOKEN to node {me}", *turns(*CS, names=[me])]
        holder = me
    assert verdicts(locktrace, timed(*lines), "--algorithm", "suzuki-kasami")[QC] == verdict


@pytest.mark.parametrize("habit, clocked, verdict", [
    ("own", 60, "pass"), ("carried", 12, "pass"), ("deaf", 60, "inconclusive")])
def test_clocks_on_message_lines(locktrace, habit, clocked, verdict):
    """A receive prints the clock after its update, or the one that it carried. A deaf node ignores the latter."""
    clocks, sent, lines = {"1": 50, "2": 0, "3": 0}, {}, []
    for line in rounds(*BOTH_SIDES):
        me, peer = line.split()[1], line.split()[-1]
        carried = sent[peer, me] if "received" in line else 0
        sent[me, peer] = clocks[me] = max(clocks[me], 0 if habit == "deaf" else carried) + 1
        lines.append(f"{line}, clock {carried if carried and habit == 'carried' else clocks[me]}")
    assert verdicts(locktrace, timed(*lines), *RA)["clocks"] == verdict
    assert count(locktrace, "clock IS NOT NULL", *RA) == clocked


@pytest.mark.parametrize("failures, verdict", [(1, "fail"), (2, "inconclusive")])
def test_a_send_that_fails_before_any_entry(locktrace, failures, verdict):
    """One request never arrives. A second failure matches no attempt, so the draft is unsure of the counts."""
    lines = rounds("node {me} wants the CS", "node {me} sending REQUEST to node {peer}", RECEIVES[0], order=(1, 2, 3))
    lost = (RECEIVES[0].format(me=1, peer=3), *turns(*CS))
    lines = [line for line in lines if line not in lost] + ["node 1 failed to send REQUEST to node 3"] * failures
    assert verdicts(locktrace, timed(*lines), *RA)[SF] == verdict


@pytest.mark.parametrize("waits_for_token", [False, True])
def test_a_node_that_enters_on_a_token_that_it_sent_has_not_passed_itself_over(locktrace, waits_for_token):
    def message(kind, sender, receiver):
        return [f"node {sender} sent {kind} to node {receiver}", f"node {receiver} received {kind} from node {sender}"]

    back = [*message("REQUEST", 2, 1), *message("TOKEN", 1, 2)] if waits_for_token else []
    lines = ["node 2 wants the CS", *message("REQUEST", 2, 1), *message("TOKEN", 1, 2), "node 1 wants the CS",
             *message("REQUEST", 1, 2), *message("TOKEN", 2, 1), *turns(*CS, names=[1]), *back, *turns(*CS, names=[2])]
    found = verdicts(locktrace, timed(*lines), "--algorithm", "raymond", "--ending", "complete")
    assert (found[QC] == "fail") == waits_for_token
    assert "fail" in found.values()


def clients(enter, leave, early=False, late=False, messages=True, repeats=2):
    """(node, line) pairs. Client 2 asks while 1 is inside. At the end, 2 may not wait, or 1 may stay too long."""
    lines = []
    for last in [False] * (repeats - 1) + [True]:
        entry, exit_ = [(2, enter)], [(1, leave)]
        too_early, too_late = early and last, late and last
        lines += [(1, "Sent REQUEST to 0"), (0, "Received REQUEST from 1"), (0, "Sent GRANT to 1"),
                  (1, "Received GRANT from 0"), (1, enter), (2, "Sent REQUEST to 0"), (0, "Received REQUEST from 2"),
                  *entry * too_early, *exit_ * (not too_late), (1, "Sent RELEASE to 0"), (0, "Received RELEASE from 1"),
                  (0, "Sent GRANT to 2"), (2, "Received GRANT from 0"), *entry * (not too_early), *exit_ * too_late,
                  (2, leave), (2, "Sent RELEASE to 0"), (0, "Received RELEASE from 2")]
    return [(node, line) for node, line in lines if line and (messages or not node or line in (enter, leave))]


def laid_out(lines, times, apart):
    texts = [f"[Node {node}] {line}" for node, line in lines]
    files = {}
    for (node, _), text in zip(lines, timed(*texts).splitlines() if times else texts):
        name = f"node{node}.log" if apart else "run.log"
        files.setdefault(name, []).append(text + "\n")
    return {name: "".join(texts) for name, texts in files.items()}


LAYOUTS = pytest.mark.parametrize("times, apart", [(True, True), (False, True), (True, False), (False, False)])
PLAIN = [("Entering critical section", "Leaving critical section"), ("Lock acquired", "Lock released"),
         ("ENTER CS", "EXIT CS"), ("state: HELD", "state: RELEASED")]


@LAYOUTS
@pytest.mark.parametrize("repeats", [1, 3])
@pytest.mark.parametrize("words", PLAIN)
def test_a_client_that_does_not_wait_for_its_grant_fails(locktrace, words, repeats, times, apart):
    for early, verdict in ((False, "pass"), (True, "fail")):
        files = laid_out(clients(*words, early=early, repeats=repeats), times, apart)
        assert verdicts(locktrace, files)[ME] == verdicts(locktrace, files, *CENTRAL)[ME] == verdict


@LAYOUTS
@pytest.mark.parametrize("words", PLAIN)
def test_a_client_that_stays_after_its_release_does_not_pass(locktrace, words, times, apart):
    assert verdicts(locktrace, laid_out(clients(*words, late=True), times, apart), *CENTRAL)[ME] != "pass"


@LAYOUTS
@pytest.mark.parametrize("words", [("working", "done"), ("blorp", "zang"), ("in critical section", "")])
def test_an_early_entry_in_vague_words_or_with_no_exit_is_inconclusive(locktrace, words, times, apart):
    assert verdicts(locktrace, laid_out(clients(*words), times, apart), *CENTRAL)[ME] == "pass"
    assert verdicts(locktrace, laid_out(clients(*words, early=True), times, apart), *CENTRAL)[ME] == "inconclusive"


def test_an_early_entry_past_the_sample_does_not_pass(locktrace):
    for early in (False, True):
        files = laid_out(clients(*PLAIN[0], early=early, repeats=10000), times=False, apart=True)
        assert (verdicts(locktrace, files, *CENTRAL)[ME] == "pass") != early


def test_grants_do_not_vouch_for_entries_that_nothing_orders(locktrace):
    files = laid_out(clients(*PLAIN[0], messages=False), times=False, apart=True)
    found = verdicts(locktrace, files, *CENTRAL)
    assert [found[name] for name in (ME, QC, MB, SF)] == ["inconclusive", "pass", "pass", "pass"]


@LAYOUTS
@pytest.mark.parametrize("line, remark", [("Sent GRANT to 2", "lock is busy"), ("Sent REQUEST to 0", "preparing"),
                                          ("Received REQUEST from 2", "lock is held by 1")])
def test_other_lines_around_a_grant_are_no_entries(locktrace, line, remark, times, apart):
    lines = [(node, said) for node, text in clients("", "") for said in [text, remark][:1 + (text == line)]]
    assert verdicts(locktrace, laid_out(lines, times, apart), *CENTRAL)[ME] == "pass"


def test_a_mutex_that_a_client_takes_before_it_asks_is_not_accused(locktrace):
    own = ["acquired cache mutex", "released cache mutex"]
    lines = [(node, said) for node, text in clients(*PLAIN[0]) for said in [*own * ("Sent REQ" in text), text]]
    assert verdicts(locktrace, laid_out(lines, times=False, apart=True), *CENTRAL)[ME] != "fail"


def served(enter, leave, ahead=0, count=9, twice=False, messages=True, beat=None):
    """(time, writer, line) triples. Client2's clock may be ahead. The last grant may come while the lock is held."""
    lines = []
    for turn in range(count):
        me, start, end = f"Client{turn % 3 + 1}", 2 + turn, 2.95 + turn
        start -= 0.5 * (twice and turn == count - 1)
        own = [(start - 0.3, "Sent REQUEST to coordinator"), (start - 0.001, "Received GRANT from coordinator"),
               (end + 0.001, "Sent RELEASE to coordinator")] if messages else [(start - 0.3, "requesting access")]
        own += [(start, enter), (end, leave)] + [(start + (0.3 if turn % 4 else -0.2), beat)] * bool(beat)
        words = (("Received REQUEST from {}", "Sent GRANT to {}", "Received RELEASE from {}") if messages else
                 ("{} requested the lock", "granted lock to {}", "{} released the lock"))
        lines += [(time + ahead * (me == "Client2"), me, line) for time, line in own]
        lines += [(time, "Coordinator", line.format(me))
                  for time, line in zip((start - 0.298, start - 0.004, end + 0.004), words)]
    return sorted(lines)


def written(lines, times=True, apart=False):
    files = {}
    for time, writer, line in lines:
        stamp = f"[{10 + time // 3600:02.0f}:{time // 60 % 60:02.0f}:{time % 60:06.3f}] " * times
        files.setdefault(f"{writer}.log" if apart else "run.log", []).append(f"{stamp}{writer}: {line}\n")
    return {name: "".join(texts) for name, texts in files.items()}


STATES = [("state: HELD", "state: RELEASED"), ("WANTED -> HELD", "HELD -> RELEASED")]


@pytest.mark.parametrize("words", [*STATES, *PLAIN[:3]])
def test_a_client_whose_clock_is_ahead_is_ordered_by_its_grants(locktrace, words):
    assert verdicts(locktrace, written(served(*words, ahead=0.3), apart=True))[ME] == "pass"
    assert verdicts(locktrace, written(served(*words, ahead=0.3, twice=True), apart=True))[ME] == "fail"


@pytest.mark.parametrize("words", [STATES[0], PLAIN[0]])
def test_a_clock_that_is_ahead_does_not_fail_a_log_that_is_longer_than_the_sample(locktrace, words):
    assert verdicts(locktrace, written(served(*words, ahead=0.3, count=12000), apart=True))[ME] != "fail"


@pytest.mark.parametrize("words", [STATES[0], PLAIN[0]])
def test_an_exit_that_only_two_clocks_put_after_its_release_is_inconclusive(locktrace, words):
    assert verdicts(locktrace, written(served(*words, ahead=0.3, messages=False), apart=True))[ME] == "inconclusive"


@pytest.mark.parametrize("messages", [True, False])
@pytest.mark.parametrize("words", [STATES[0], PLAIN[0]])
def test_a_coordinator_does_not_excuse_an_entry_before_the_grant(locktrace, words, messages):
    lines = [(time - 0.2 * (line == words[0] and 6 <= time < 7), writer, line)
             for time, writer, line in served(*words, messages=messages)]
    assert verdicts(locktrace, written(sorted(lines), apart=True))[ME] == "fail"


@pytest.mark.parametrize("messages, times", [(True, True), (True, False), (False, True)])
@pytest.mark.parametrize("words", STATES)
def test_the_clients_states_do_not_hide_their_coordinator(locktrace, words, messages, times):
    assert verdicts(locktrace, written(served(*words, messages=messages), times))[ME] == "pass"
    assert verdicts(locktrace, written(served(*words, messages=messages, twice=True), times))[ME] == "fail"


@pytest.mark.parametrize("apart", [True, False])
@pytest.mark.parametrize("words", [("writing to file", "finished writing"),
                                   ("is in the critical section", "done with critical section")])
def test_a_heartbeat_that_is_ok_is_no_grant(locktrace, words, apart):
    lines = served(*words, messages=False, beat="heartbeat ok")
    assert verdicts(locktrace, written(lines, apart=apart))[ME] == "pass"


def test_entering_that_is_printed_before_the_request_is_not_accused(locktrace):
    lines = [(time - 0.301 * (line == PLAIN[0][0]), writer, line)
             for time, writer, line in served(*PLAIN[0], messages=False)]
    assert verdicts(locktrace, written(sorted(lines), apart=True))[ME] != "fail"


@pytest.mark.parametrize("late", [False, True])
def test_work_that_ends_after_the_token_is_passed_does_not_pass(locktrace, late):
    lines = []
    for turn in range(9):
        me, start = f"P{turn % 3 + 1}", 2 + turn
        lines += [(start - 0.5, me, "wants to enter critical section"), (start, me, "writing to file"),
                  (start + 0.9 + 0.5 * (late and turn == 5), me, "finished writing"),
                  (start + 0.91, me, f"passing token to P{(turn + 1) % 3 + 1}"),
                  (start + 0.99, f"P{(turn + 1) % 3 + 1}", f"received token from {me}")]
    assert (verdicts(locktrace, written(sorted(lines)))[ME] == "pass") != late


def states(wanted, held, released, broken=False):
    """Nodes 1, 2 and 3 take turns. In a broken run, 2 then enters while 1 is inside."""
    steps = [(node, state) for node in (1, 2, 3, 1, 2, 3) for state in (wanted, held, released)]
    steps += [(1, wanted), (1, held), (2, wanted), (2, held), (1, released), (2, released)] * broken
    return [f"[node {node}] {state}" for node, state in steps]


TEXTBOOK = ("WANTED", "HELD", "RELEASED")


@pytest.mark.parametrize("words", [
    *[[form.format(state) for state in TEXTBOOK]
      for form in ("state: {}", "state={}", "{}", "is now {}", "State changed to {}", "state -> {}")],
    ("state: wanted", "state: held", "state: released"),
    ("RELEASED -> WANTED", "WANTED -> HELD", "HELD -> RELEASED"),
    ("goes from RELEASED to WANTED", "goes from WANTED to HELD", "goes from HELD to RELEASED"),
])
def test_the_textbooks_states_are_plain_words(locktrace, words):
    assert verdicts(locktrace, timed(*states(*words)))[ME] == "pass"
    assert verdicts(locktrace, timed(*states(*words, broken=True)))[ME] == "fail"


def test_the_state_in_which_a_node_starts_is_no_exit(locktrace):
    start = [f"[node {node}] RELEASED" for node in (1, 2, 3)]
    assert verdicts(locktrace, timed(*start, *states(*TEXTBOOK)))[ME] == "pass"
    assert count(locktrace, "event = 'exit'") == 6
    assert verdicts(locktrace, timed(*start, *states(*TEXTBOOK, broken=True)))[ME] == "fail"


def test_a_state_that_is_polled_is_not_accused(locktrace):
    lines = [copy for line in states(*TEXTBOOK, broken=True) for copy in [line] * (1 + (line == "[node 3] HELD"))]
    assert verdicts(locktrace, timed(*lines))[ME] == "inconclusive"


def test_a_held_job_is_not_accused(locktrace):
    lines = [line.replace("node", "job") for line in states("PENDING", "HELD", "RELEASED", broken=True)]
    assert verdicts(locktrace, timed(*lines))[ME] != "fail"
