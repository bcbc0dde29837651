-- A locktrace database. The views are the interface, and docs/database.md describes them; the tables may change with
-- user_version. Times are nanoseconds since 1970 in UTC. Everything here works in SQLite 3.37 with no extension.

PRAGMA application_id = 0x4c4b5452; -- "LKTR"
PRAGMA user_version = 1;

CREATE TABLE settings (name TEXT, value TEXT);
CREATE TABLE sources (source INTEGER PRIMARY KEY, file TEXT);
CREATE TABLE runs (run INTEGER PRIMARY KEY, verdict TEXT, algorithm TEXT, first_seq INTEGER, events INTEGER);

-- A row for each event, in the logs' order. What the ordering found is kept on the event that it is about, so sections
-- and messages need no rows of their own and share these indexes.
CREATE TABLE event_rows (
    seq INTEGER PRIMARY KEY,
    run INTEGER,
    source INTEGER,
    line INTEGER,
    lamport INTEGER,
    process TEXT,
    event TEXT,
    time INTEGER,
    lock TEXT,
    section INTEGER,     -- on the event that opens a section: 1, or 2 if the section was inferred
    request_seq INTEGER, -- that section's request
    exit_seq INTEGER,    -- and its end
    message TEXT,
    peer TEXT,
    partner INTEGER,     -- a receive's send, or a send's first receive
    text TEXT,
    -- The columns that most logs leave empty.
    id TEXT,
    clock INTEGER,
    stamp INTEGER,
    vector TEXT,
    origin TEXT,
    queue TEXT,
    shared INTEGER,
    lease INTEGER,
    until INTEGER,
    fence INTEGER,
    earliest INTEGER,
    maybe INTEGER,
    doubled INTEGER      -- a second copy of a line
);
CREATE INDEX events_by_lock ON event_rows (lock) WHERE lock IS NOT NULL;
CREATE INDEX events_by_time ON event_rows (time) WHERE time IS NOT NULL;

CREATE TABLE checks (run INTEGER, name TEXT, verdict TEXT, evidence TEXT, summary TEXT, count INTEGER);
CREATE TABLE finding_rows (
    finding INTEGER PRIMARY KEY,
    run INTEGER,
    check_name TEXT,
    code TEXT,
    severity TEXT,
    message TEXT,
    detail TEXT,
    seq INTEGER
);
CREATE TABLE citation_rows (finding INTEGER, seq INTEGER);

-- The trace again, as the columns that locktrace works on: stepping through event_rows would take longer than reading
-- the logs. One stream of bytes, in parts; src/store/snapshot.c gives the layout.
CREATE TABLE snapshot (part INTEGER PRIMARY KEY, checksum INTEGER, bytes BLOB);

CREATE VIEW events AS
SELECT run, seq, process, event, time,
       strftime('%Y-%m-%dT%H:%M:%S', time / 1000000000 - (time % 1000000000 < 0), 'unixepoch') ||
           printf('.%09dZ', (time % 1000000000 + 1000000000) % 1000000000) AS utc,
       earliest, maybe IS NOT NULL AS maybe, lock, message, peer, id, clock, stamp, vector, origin, queue,
       iif(shared, 'shared', 'exclusive') AS mode, lease, until, fence, lamport,
       (SELECT file FROM sources WHERE source = e.source) AS file, line, text
FROM event_rows AS e;

CREATE VIEW sections AS
SELECT run, lock, process,
       (SELECT time FROM event_rows WHERE seq = e.request_seq) AS requested,
       time AS entered,
       (SELECT time FROM event_rows WHERE seq = e.exit_seq) AS exited,
       iif(shared, 'shared', 'exclusive') AS mode, section = 2 AS inferred,
       request_seq, seq AS enter_seq, exit_seq
FROM event_rows AS e
WHERE section IS NOT NULL;

CREATE VIEW messages AS
SELECT run, lock, message, id,
       coalesce(peer, (SELECT process FROM event_rows WHERE seq = e.partner)) AS sender, process AS receiver,
       (SELECT time FROM event_rows WHERE seq = e.partner) AS sent, time AS received,
       partner AS send_seq, seq AS receive_seq
FROM event_rows AS e
WHERE event = 'receive' AND doubled IS NULL
UNION ALL
SELECT run, lock, message, id, process, peer, time, NULL, seq, NULL
FROM event_rows
WHERE event = 'send' AND partner IS NULL AND doubled IS NULL;

CREATE VIEW findings AS
SELECT f.run, finding, check_name, code, severity, f.message, detail, seq, process, lock, time, file, line
FROM finding_rows AS f LEFT JOIN events USING (seq);

CREATE VIEW citations AS
SELECT run, finding, seq, process, time, file, line, text
FROM citation_rows JOIN events USING (seq);
