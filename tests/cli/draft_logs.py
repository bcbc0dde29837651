"""Runs of Ricart-Agrawala, correct or broken, written out as programs of many habits might log them."""
import datetime
import heapq
import json
import random
from dataclasses import dataclass


@dataclass
class Event:
    time: float
    process: int
    kind: str
    peer: int = 0
    round: int = 0


def simulate(rng, processes, rounds, bug=None):
    """With the bug "overlap", one process enters well inside another's section. With "race", one enters without waiting
    for any reply, and just after the holder has left."""
    events, free_at, order = [], 0.0, []
    asks = [(rng.uniform(1, 3), process, 1) for process in range(processes)]
    heapq.heapify(asks)
    cheat = rng.randrange(1, processes)
    while asks:
        asked, process, number = heapq.heappop(asks)
        others = [other for other in range(processes) if other != process]
        events.append(Event(asked, process, "ask", round=number))
        cheats = bug and len(order) == cheat
        replied = asked
        for place, other in enumerate(others):
            sent = asked + 0.002 * (place + 1)
            busy_until = max([left for holder, left in order if holder == other], default=0)
            answered = max(sent + 0.012, busy_until + 0.002 + 0.001 * process)
            arrives = answered + (0.3 if cheats and bug == "race" else 0.01)
            events += [Event(sent, process, "send request", other), Event(sent + 0.01, other, "get request", process),
                       Event(answered, other, "send reply", process), Event(arrives, process, "get reply", other)]
            replied = max(replied, arrives)
        entered = replied + 0.002
        if cheats:
            entered = free_at - 2.5 if bug == "overlap" else free_at + 0.05
        left = max(entered + rng.uniform(5, 7), free_at + 1)
        events += [Event(entered, process, "enter", round=number), Event(left, process, "exit", round=number)]
        order.append((process, left))
        free_at = left
        if number < rounds:
            heapq.heappush(asks, (left + rng.uniform(0.5, 3), process, number + 1))
    return sorted(events, key=lambda event: event.time)


# Asking, entering and leaving.
WORDINGS = [
    ("would like the printer lock", "acquired the printer lock", "released the printer lock"),
    ("trying to enter the CS", ">>> enters CS <<<", "<<< exits CS >>>"),
    ("WANT_CS round={round}", "ENTER_CS round={round}", "EXIT_CS round={round}"),
    ("waiting for the mutex", "now inside the critical part ({round})", "done with the critical part ({round})"),
    ("csRequest()", "csEnter()", "csLeave()"),
    ("quiere entrar en la sección crítica", "ha entrado en la sección crítica", "sale de la sección crítica"),
    ("pedindo a região crítica", "ENTROU na região crítica", "SAIU da região crítica"),
    ("demande la section critique", "entre en section critique", "quitte la section critique"),
    ("wartet auf den kritischen Abschnitt", "betritt den kritischen Abschnitt", "verlässt den kritischen Abschnitt"),
    ("czeka na sekcję krytyczną", "wchodzi do sekcji krytycznej", "wychodzi z sekcji krytycznej"),
    ("ждёт критическую секцию", "вошёл в критическую секцию", "вышел из критической секции"),
    ("请求进入临界区", "进入临界区", "退出临界区"),
]
# Words that no list has.
STRANGE_WORDINGS = [
    ("haluaa vuoron", "astuu sisään", "poistuu paikalta nyt"),
    ("knocks", "sits down at the table", "gets up"),
    ("state -> AMBER", "state -> GREEN", "state -> RED"),
]
MESSAGES = [
    {"send request": "sent REQUEST to {peer}", "get request": "got REQUEST from {peer}",
     "send reply": "sent OK to {peer}", "get reply": "got OK from {peer}"},
    {"send request": "tx req -> {peer}", "get request": "rx req from {peer}",
     "send reply": "tx ack -> {peer}", "get reply": "rx ack from {peer}"},
    {"send request": "envía petición al {peer}", "get request": "recibe petición de {peer}",
     "send reply": "envía respuesta al {peer}", "get reply": "recibe respuesta de {peer}"},
]
NOISE = ["heartbeat {round} ok", "may I enter the critical section? not yet", "cache holds {round} items",
         "cannot enter CS while another is inside"]
NAMES = [lambda n: f"P{n}", lambda n: f"worker-{n + 1}", lambda n: f"Site {n}", lambda n: str(7000 + n),
         lambda n: f"10.0.0.{n + 2}", lambda n: ["ada", "brook", "cyril", "dara", "emeka"][n]]
START = datetime.datetime(2027, 3, 14, 9, 58, tzinfo=datetime.timezone.utc)
TIMES = [lambda t: t.strftime("%Y-%m-%dT%H:%M:%S.%fZ"), lambda t: t.strftime("%Y/%m/%d %H:%M:%S.%f")[:-3],
         lambda t: t.strftime("%H:%M:%S,%f")[:-3], lambda t: f"{t.timestamp():.6f}",
         lambda t: str(round(t.timestamp() * 1000)), lambda t: t.strftime("%d %b %Y %H:%M:%S.%f")]
LAYOUTS = [
    lambda time, name, text: f"{time} {name} {text}",
    lambda time, name, text: f"[{time}] [{name}] {text}",
    lambda time, name, text: f"{time} INFO  main.c:{len(text)} {name}: {text}",
    lambda time, name, text: f"{name} | {text} | {time}",
    lambda time, name, text: json.dumps({"at": time, "level": "info", "who": {"name": name}, "note": text}),
    lambda time, name, text: f'at="{time}" who="{name}" note="{text}"',
]


def render(rng, events, wording, messages):
    """The files of a log, by name."""
    name_of, time_of, layout = rng.choice(NAMES), rng.choice(TIMES), rng.choice(LAYOUTS)
    texts = dict(zip(("ask", "enter", "exit"), wording), **(rng.choice(MESSAGES) if messages else {}))
    apart, noisy = rng.random() < 0.5, rng.random() < 0.5
    files = {}
    for event in events:
        lines = [texts[event.kind]] if event.kind in texts else []
        if noisy and rng.random() < 0.1:
            lines.append(rng.choice(NOISE))
        for line in lines:
            text = line.format(peer=name_of(event.peer), round=event.round)
            time = time_of(START + datetime.timedelta(seconds=event.time))
            file = f"out{event.process}.log" if apart else "all.log"
            files[file] = files.get(file, "") + layout(time, name_of(event.process), text) + "\n"
    return files


def random_log(seed, wordings, bug=None, messages=None):
    """The files, and how many sections they show."""
    rng = random.Random(seed)
    processes, rounds = rng.randint(2, 5), rng.randint(3, 6)
    events = simulate(rng, processes, rounds, bug)
    messages = rng.random() < 0.5 if messages is None else messages
    return render(rng, events, rng.choice(wordings), messages), processes * rounds
