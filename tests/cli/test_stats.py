"""`stats` on logs whose figures can be worked out by hand."""
import pytest
from event_lines import events

SECOND = 10**9

QUEUE = ("0.0 A request", "1.0 A enter", "2.0 B request", "3.0 C request", "5.0 A exit", "5.5 C enter", "6.5 C exit",
         "8.0 B enter", "9.0 D request", "10.0 B exit")

ONE_ENTRY = ("1.0 A request stamp=1", "1.0 A send request * stamp=1", "1.1 B receive request A", "1.1 B send reply A",
             "1.2 C receive request A", "1.2 C send reply A", "1.3 A receive reply B", "1.4 A receive reply C",
             "1.4 A enter", "1.5 A send note B", "2.0 A exit")


def stats(locktrace, lines, *options):
    return locktrace.json("stats", locktrace.write("run.jsonl", events(*lines)), *options, status=0)["runs"][0]


def test_waits_holds_and_hand_overs(locktrace):
    overall = stats(locktrace, QUEUE)["overall"]
    assert [overall["wait"][key] / SECOND for key in ("min", "p50", "p90", "max")] == [1, 2.5, 6, 6]
    assert overall["response"]["max"] == 8 * SECOND
    assert (overall["sync_delay"]["count"], overall["sync_delay"]["mean"]) == (2, SECOND)
    assert overall["hold"]["histogram"]["counts"] == [1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1]
    assert (overall["contended"], overall["open"], overall["overtakes"]) == (2, 1, 1)


def test_throughput_and_fairness(locktrace):
    run = stats(locktrace, QUEUE)
    assert run["throughput"] == 0.3
    assert run["fairness"]["entries"] == 0.75
    assert [(row["name"], row["overtakes"]) for row in run["by_process"]] == [("A", 0), ("B", 1), ("C", 0), ("D", 0)]


def test_percentiles_are_by_nearest_rank(locktrace):
    lines = [line for i in range(1, 201) for line in (f"{i * 1000} P{i % 2} enter", f"{i * 1000 + i} P{i % 2} exit")]
    run = stats(locktrace, lines)
    assert [run["overall"]["hold"][key] // SECOND for key in ("p50", "p90", "p99")] == [100, 180, 198]
    assert [row["hold"]["p50"] // SECOND for row in run["by_process"]] == [100, 99]


def test_the_longest_spells_name_who_and_where(locktrace):
    run = stats(locktrace, QUEUE)
    wait, hold, vacancy = run["longest_waits"][0], run["longest_holds"][0], run["vacancies"][0]
    assert (wait["process"], wait["behind"], wait["length"], wait["line"]) == ("B", "A", 6 * SECOND, 3)
    assert (hold["process"], hold["length"]) == ("A", 4 * SECOND)
    assert (vacancy["process"], vacancy["next"], vacancy["length"]) == ("C", "B", 1.5 * SECOND)
    assert run["longest_waits"][-1]["length_is"] == "at least"


def test_spells_with_no_leader(locktrace):
    run = stats(locktrace, ("0 A enter", "10 A renew", "40 B enter", "50 B lose", "70 C start"))
    assert [(row["process"], row["length"] // SECOND, row["length_is"]) for row in run["vacancies"]] == \
        [("A", 30, "at most"), ("B", 20, "at least")]
    assert run["still_held"] == []


def test_locks_are_ranked_by_contention(locktrace):
    run = stats(locktrace, ("0 A enter lock=calm", "1 A enter lock=hot", "2 B request lock=hot", "5 A exit lock=hot",
                            "6 B enter lock=hot", "7 B exit lock=hot", "9 C enter lock=cold"), "--top", "1")
    assert ([row["name"] for row in run["by_lock"]], run["locks"]) == (["hot"], 3)
    assert [(row["lock"], row["length"]) for row in run["still_held"]] == [("calm", 9 * SECOND)]
    assert run["held_at_end"] == 2


def test_messages_and_delay_stand_beside_their_bounds(locktrace):
    run = stats(locktrace, ONE_ENTRY, "--algorithm", "ricart-agrawala")
    messages = run["messages"]
    assert (messages["per_entry"], messages["per_entry_broadcast_as_one"], messages["application"]) == (4, 3, 1)
    assert messages["bound"] == {"formula": "2(N-1)", "value": 4}
    assert {kind: count["count"] for kind, count in messages["by_kind"].items()} == {"request": 2, "reply": 2}
    assert (run["delay"]["max"], run["delay"]["bound"]["value"]) == (2, 2)
    assert [row["messages"] for row in run["by_process"]] == [2, 1, 1]


def test_a_send_to_each_peer_is_a_broadcast(locktrace):
    lines = (ONE_ENTRY[0], "1.0 A send request B", "1.0 A send request C", *ONE_ENTRY[2:])
    assert stats(locktrace, lines)["messages"]["count_broadcast_as_one"] == 3


@pytest.mark.parametrize("missing", ["send", "receive"])
def test_messages_count_whichever_side_is_logged(locktrace, missing):
    run = stats(locktrace, [line for line in ONE_ENTRY if missing not in line])
    assert (run["messages"]["count"], run["delay"]["max"]) == (4, None)


def test_what_the_log_cannot_give_is_unknown(locktrace):
    run = stats(locktrace, ("- A enter", "- A exit", "- B enter"))
    assert (run["throughput"], run["duration"], run["overall"]["hold"]) == (None, None, None)
    text = locktrace("stats", "run.jsonl", status=0).stdout
    assert "Throughput  unknown" in text and "Still held at the end\n  B  run.jsonl:3" in text


def test_text_shows_the_figures_and_no_control_characters(locktrace):
    log = locktrace.write("run.jsonl", events(*(line.replace("B", "B\x1b[2J") for line in ONE_ENTRY)))
    text = locktrace("stats", log, "--algorithm", "ricart-agrawala", status=0).stdout
    assert "the algorithm takes 2(N-1) = 4" in text and "2.00 message times" in text
    assert "\x1b" not in text


def test_a_database_gives_the_same_figures(locktrace):
    expected = stats(locktrace, QUEUE)
    locktrace("ingest", "run.jsonl", "-o", "run.db")
    assert locktrace.json("stats", "run.db")["runs"][0] == expected


def test_bad_input_is_an_error(locktrace):
    assert "no events" in locktrace("stats", locktrace.write("empty.log", ""), status=2).stderr
    assert "--top takes" in locktrace("stats", "empty.log", "--top", "0", status=2).stderr
