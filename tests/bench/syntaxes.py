"""The ways to spell a workload's events: each writer gives one piece of text for each event that its log shows."""
import base64
import hashlib
import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from workloads import Event, LockLog, Workload

TIMEOUTS = 50
OTHER_LINES = 199  # of a service, for each that is about a lock

Timed = Iterator[tuple[str, Event]]
Writer = Callable[[Workload, Timed], Iterator[str]]


def text_lines(workload: Workload, events: Timed) -> Iterator[str]:
    for when, event in events:
        yield f"{when} {workload.wording[str(event[1])].format(*event).removesuffix(' ts=')}\n"


def csv_lines(workload: Workload, events: Timed) -> Iterator[str]:
    header = ",".join(("time", *workload.fields)) + "\n"
    row = ",%s" * len(workload.fields) + "\n"
    for when, event in events:
        yield header + when + row % event
        header = ""


def json_lines(workload: Workload, events: Timed) -> Iterator[str]:
    for when, event in events:
        members = [f',"{field}":{value!r}' for field, value in zip(workload.fields, event) if value != ""]
        yield f'{{"time":"{when}"' + "".join(members).replace("'", '"') + "}\n"


def csv_lines_with_ids(_: Workload, events: Timed) -> Iterator[str]:
    """A log of messages, in which a send and its receive share an id."""
    counts: Counter[tuple[object, str]] = Counter()
    header = "time,process,event,message,peer,id\n"
    for when, (process, event, message, peer, *_rest) in events:
        channel = f"{process}-{peer}" if event == "send" else f"{peer}-{process}"
        counts[event, channel] += 1
        name = f"{channel}-{counts[event, channel]}" if peer else ""
        yield f"{header}{when},{process},{event},{message},{peer},{name}\n"
        header = ""


def coursework_lines(_: Workload, events: Timed) -> Iterator[str]:
    """Ricart-Agrawala as a student prints it: no times, and a number for each node."""
    sentences = {"request": "wants to enter the critical section with timestamp {stamp}", "enter": "ENTERING CS",
                 "exit": "LEAVING CS", "send": "sending {message} to node {peer}",
                 "receive": "got {message} from node {peer}"}
    for _time, (process, event, message, peer, stamp, clock) in events:
        text = sentences[str(event)].format(message=str(message).upper(), peer=str(peer)[1:], stamp=stamp)
        yield f"[Node {str(process)[1:]}] (clock {clock}) {text}{f' ts={stamp}' if peer and stamp else ''}\n"


def logfmt_lines(workload: Workload, events: Timed) -> Iterator[str]:
    for when, event in events:
        pairs = [f" {field}={value}" for field, value in zip(workload.fields, event) if value != ""]
        yield f"time={when}{''.join(pairs)}\n"


class Blanks(dict[str, Any]):
    """What a template can say about an event of a lock log. The dearer blanks are filled only when it asks."""

    def __missing__(self, name: str) -> object:
        return DERIVED[name](self)


DERIVED: dict[str, Callable[[Blanks], object]] = {
    "local": lambda blanks: blanks["time"][:23].replace("T", " "),
    "klog": lambda blanks: blanks["time"][5:-1].replace("-", "").replace("T", " "),
    "unix": lambda blanks: datetime.fromisoformat(blanks["time"][:-1] + "+00:00").timestamp(),
    "nanoseconds": lambda blanks: f"{round(blanks['unix'] * 1e6)}000",
    "java": lambda blanks: time.strftime("%-m/%-d/%y, %-I:%M:%S %p UTC", time.gmtime(blanks["unix"])),
    "pid": lambda blanks: 4000 + int(blanks["process"].removeprefix("client-")),
    "host": lambda blanks: f"web-{blanks['pid'] % 8}",
    "trace": lambda blanks: hashlib.md5(b"%d" % blanks["request"]).hexdigest()[:16],
    "key": lambda blanks: int(blanks["lock"].removeprefix("orders/item-")),
    "lease": lambda blanks: f"{0x694d8a0000000000 + blanks['pid']:x}",
    "base64": lambda blanks: base64.b64encode(f"/{blanks['lock']}/{blanks['lease']}".encode()).decode(),
}


def worded(layout: str, **messages: str | None) -> Writer:
    """A lock log in another program's words: each event's message goes at the layout's %s. None is an event that the
    reader infers, with no line. An event that is left out is one that the program does not show."""
    templates = {event: "" if message is None else layout % message + "\n" for event, message in messages.items()}

    def write(_: Workload, events: Timed) -> Iterator[str]:
        requests: dict[object, int] = {}
        for serial, (when, (process, event, lock)) in enumerate(events, 1):
            if event == "request":
                requests[process] = serial
            if event in templates:
                blanks = Blanks(time=when, process=process, lock=lock, serial=serial, request=requests[process])
                yield templates[str(event)].format_map(blanks)
    return write


CHATTER = [
    ("http.access", "GET /api/v2/orders/{id:08x} status=200 bytes={small} duration={small}ms"),
    ("http.access", "POST /api/v2/carts/{id:08x}/items status=201 duration={small}ms"),
    ("http.access", "GET /internal/health status=200 bytes={small} duration=1ms"),
    ("db.pool", "query finished rows={small} table=order_lines took={small}ms"),
    ("cache", "cache miss for key product:{id:08x}, loading from the database"),
    ("queue.consumer", "processed message offset={id} partition=3 topic=payments"),
    ("auth", "session refreshed for user {id:08x}, expires in {small} seconds"),
    ("mailer", "sent receipt to customer {id:08x} after {small} attempts"),
]
RARE_CHATTER = [
    ("storage", "wrote block {id:08x} of {small} bytes to the data center mirror"),
    ("deploy", "worker exited with code 0, running release v2.3.{small}"),
]
LOCK_SENTENCES = {"request": "waiting for lock {}", "enter": "acquired lock {}", "exit": "released lock {}"}


def service_lines(layout: str) -> Writer:
    """A service's own log: nearly all of it is about other things, and names and trace ids are hexadecimal."""
    def hashed(name: object) -> str:
        return hashlib.md5(str(name).encode()).hexdigest()

    def write(workload: Workload, events: Timed) -> Iterator[str]:
        assert isinstance(workload, LockLog)
        draw = random.Random(workload.seed)
        for when, (process, event, lock) in events:
            lines = [(draw.getrandbits(24), *draw.choice(RARE_CHATTER if draw.random() < 0.002 else CHATTER))
                     for _ in range(OTHER_LINES)]
            lines.append((int(hashed(process)[:6], 16), "locks", LOCK_SENTENCES[str(event)].format(hashed(lock))))
            yield "".join(layout.format(time=when, pod=pod, trace=draw.getrandbits(64), logger=logger,
                                        text=text.format(id=draw.getrandbits(32), small=draw.getrandbits(10)))
                          for pod, logger, text in lines)
    return write


def vector_lines(layout: str) -> Writer:
    """A log of one lock, whose holder's vector clock takes in the last holder's."""
    texts = {"request": "requesting lock", "enter": "acquired lock", "exit": "released lock"}

    def write(_: Workload, events: Timed) -> Iterator[str]:
        clocks: defaultdict[object, Counter[object]] = defaultdict(Counter)
        handed_on: Counter[object] = Counter()
        for _time, (process, event, _lock) in events:
            clock = clocks[process]
            clock[process] += 1
            if event == "enter":
                clock |= handed_on
            elif event == "exit":
                handed_on = clock.copy()
            yield layout.format(host=f"{process} {json.dumps(clock)}", text=texts[str(event)])
    return write


def jepsen_lines(workload: Workload, events: Timed) -> Iterator[str]:
    """With some acquires that time out, each by a client that is never heard from again."""
    assert isinstance(workload, LockLog)
    steps = {"request": ["invoke, :f :acquire"], "enter": ["ok, :f :acquire"], "timeout": ["info, :f :acquire"],
             "exit": ["invoke, :f :release", "ok, :f :release"]}
    for serial, (_, (process, event, _lock)) in enumerate(events, 1):
        happenings = [(int(str(process).removeprefix("client-")), str(event))]
        if serial % (workload.events // TIMEOUTS) == 1:
            happenings += [(1000 + serial, "request"), (1000 + serial, "timeout")]
        for client, what in happenings:
            yield "".join(f"{{:type :{step}, :process {client}, :time {serial * 1000}}}\n" for step in steps[what])


POSTGRESQL = {"request": None, "enter": "duration: 0.010 ms  statement: SELECT pg_advisory_lock({key})",
              "exit": "duration: 0.010 ms  statement: SELECT pg_advisory_unlock({key})"}
STORED = {event: sentence.format("{lock}") for event, sentence in LOCK_SENTENCES.items()}
NAMED = {event: event for event in LOCK_SENTENCES}
OSLO = "{local} {pid} DEBUG oslo_concurrency.lockutils [-] %s inner /usr/lib/oslo_concurrency/lockutils.py:412"
DEADLOCK = """ERROR [{process}] psycopg2.errors.DeadlockDetected: deadlock detected
DETAIL:  Process {pid} waits for ShareLock on transaction {serial}; blocked by process 77.
Process 77 waits for ShareLock on transaction {request}; blocked by process {pid}."""

WRITERS: dict[str, Writer] = {
    "log": text_lines,
    "csv": csv_lines,
    "jsonl": json_lines,
    "ids.csv": csv_lines_with_ids,
    "logfmt": logfmt_lines,
    "coursework": coursework_lines,
    "deadlocks": worded("{time} %s", exit=DEADLOCK),
    "cloudwatch.json": worded('        {{\n            "logStreamName": "{process}",\n'
                              '            "timestamp": {nanoseconds:.13},\n            "message": "{time} INFO %s",\n'
                              '            "ingestionTime": 1798797700000,\n            "eventId": "{serial:056}"\n'
                              '        }},', **STORED),
    "loki.jsonl": worded('{{"labels":{{"app":"orders","pod":"{process}"}},"line":"INFO %s","timestamp":"{time}"}}',
                         **STORED),
    "otlp.jsonl": worded('{{"resourceLogs":[{{"resource":{{"attributes":[{{"key":"k8s.pod.name","value":'
                         '{{"stringValue":"{process}"}}}}]}},"scopeLogs":[{{"logRecords":[{{"timeUnixNano":'
                         '"{nanoseconds}","severityText":"INFO","body":{{"stringValue":"%s"}}}}]}}]}}]}}', **STORED),
    "syslog": worded("{time} {host} orders[{pid}]: %s", **STORED),
    "docker": worded('{{"log":"INFO {process} %s\\n","stream":"stdout","time":"{time:.26}000Z"}}', **STORED),
    "threads": worded("{local} INFO host={host} thread=worker-{pid} %s", **STORED),
    "requests": worded("{time} INFO [{host}] request_id={trace} %s", **STORED),
    "threads.jsonl": worded('{{"time":"{time}","host":"{host}","thread":"worker-{pid}","event":"%s","lock":"{lock}"}}',
                            **NAMED),
    "accents.logfmt": worded("time={time} process=café-{pid} event=%s lock=réservé/{key}", **NAMED),
    "service": service_lines("{time} INFO [api-{pod:06x}] {logger}: {text} trace={trace:016x}\n"),
    "service.json": service_lines('{{"time":"{time}","level":"info","pod":"api-{pod:06x}","logger":"{logger}",'
                                  '"msg":"{text}","trace":"{trace:016x}"}}\n'),
    "jepsen": jepsen_lines,
    "redis-monitor": worded('{unix:.6f} [0 10.0.4.12:{pid}] %s', exit='"DEL" "{lock}"',
                            enter='"SET" "{lock}" "{request:016x}" "NX" "PX" "10000"'),
    "postgresql": worded("{local} UTC [{pid}] app@shop LOG:  %s", **POSTGRESQL),
    "postgresql.csv": worded('{local} UTC,"app","shop",{pid},"10.0.4.12:{pid}",6b3769a0.{pid:x},{serial},"SELECT",'
                             '2027-01-01 10:00:00 UTC,3/0,0,LOG,00000,"%s",,,,,,,,,"app","client backend",,0',
                             **POSTGRESQL),
    "postgresql.json": worded('{{"timestamp":"{local} UTC","user":"app","dbname":"shop","pid":{pid},'
                              '"session_id":"6b3769a0.{pid:x}","line_num":{serial},"error_severity":"LOG",'
                              '"message":"%s","backend_type":"client backend"}}', **POSTGRESQL),
    "etcd-watch": worded("%s\n/{lock}/{lease}\n", request="PUT", enter=None, exit="DELETE"),
    "etcd-watch.json": worded('{{"Header":{{"revision":{serial}}},"Events":[{{%s"kv":{{"key":"{base64}",'
                              '"mod_revision":{serial}}}}}],"CompactRevision":0,"Canceled":false,"Created":false}}',
                              request="", enter=None, exit='"type":1,'),
    "zookeeper-txn": worded("{java} session 0x{lease} cxid 0x{serial:x} zxid 0x{serial:x} %s", enter=None,
                            request="create2 /{lock}/_c_{lease}-lock-{request:010},{process},"
                                    "[31,s{{'world,'anyone}}\n],true,1",
                            exit="delete '/{lock}/_c_{lease}-lock-{request:010}"),
    "filelock": worded("{local} {pid} MainThread DEBUG filelock: %s on /var/{lock}.lock",
                       request="Attempting to acquire lock 14023{pid}", enter="Lock 14023{pid} acquired",
                       exit="Attempting to release lock 14023{pid}"),
    "kubernetes-leader": worded("I{klog}       1 leaderelection.go:260] %s",
                                enter="successfully acquired lease {lock}",
                                exit="failed to renew lease {lock}: context deadline exceeded"),
    "oslo-lockutils": worded(OSLO, request='Acquiring lock "{lock}" by "agent.Agent.sync"',
                             enter='Lock "{lock}" acquired by "agent.Agent.sync" :: waited 0.001s',
                             exit='Lock "{lock}" "released" by "agent.Agent.sync" :: held 0.001s'),
    "oslo-lockutils-external": worded(OSLO, request='Acquiring lock "{lock}"', exit='Releasing lock "{lock}"',
                                      enter='Acquired external semaphore "{lock}"'),
    "patroni": worded("{time} INFO: %s", enter="promoted self to leader by acquiring session lock",
                      exit="Leader key released"),
    "shedlock": worded("{time} DEBUG {pid} --- [pool-1] DefaultLockingTaskExecutor : %s",
                       enter="Locked '{lock}', lock will be held at most until 2027-01-02T10:00:00Z",
                       exit="Task finished, lock '{lock}' released"),
    "shiviz": vector_lines("{host}\n{text}\n"),
    "shiviz-clock-last": vector_lines("{text}\n{host}\n"),
}
