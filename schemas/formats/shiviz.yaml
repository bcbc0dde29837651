name: shiviz
description: GoVector and ShiViz logs, with each event below its host and vector clock
# There is no `detect`: the events' text is the program's own, so such a log is drafted, with this record and prefix.
cannot_show: >-
  The events' text is the program's own, and only the plainest words for requesting, entering and leaving were read.
record: '^(?:\d+ )?\S+ \{"'
prefix: '^(?:(?<time>\d+) )?(?<process>\S+) (?<vector>\{.*\})\s*\n'
rules:
  - {match: '^(?:[A-Z]+ )?(?i:request(?:s|ing)? (?:the )?(?:critical section|CS|lock)\b)', event: request}
  - {match: '^(?:[A-Z]+ )?(?i:(?:enter(?:s|ed|ing)?|acquired) (?:the )?(?:critical section|CS|lock)\b)', event: enter}
  - match: '^(?:[A-Z]+ )?(?i:(?:exit(?:s|ed|ing)?|leav(?:es?|ing)|left|releas(?:ed|ing)) (?:the )?(?:critical section|CS|lock)\b)'
    event: exit
  # As `locktrace export --to shiviz` writes them.
  - match: '^(?<event>request|abort|enter|renew|use|exit|lose|start|stop|crash)(?: \((?<stamp>\d+)\))?(?:, (?<mode>shared))?(?:, [a-z ]+)*(?: · (?<lock>.+?))? \[.*:\d+\]$'
samples:
  - lines: ['ada {"ada":4, "bo":2}', 'INFO Entering the critical section']
    events: [{event: enter, process: ada}]
  - lines: ['1798797603120000000 ada {"ada":5, "bo":2}', 'released lock']
    events: [{event: exit, process: ada, time: '2027-01-01T10:00:03.120000000Z'}]
  - lines: ['P1 {"P1":1}', 'enter, shared · orders [a.log:7]']
    events: [{event: enter, process: P1, mode: shared, lock: orders}]
  - lines: ['ada {"ada":6}', 'INFO not entering the critical section']
    events: []
