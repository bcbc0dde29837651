prefix: '^(?<time>\S+) (?<process>\w+): '
rules:
  - {match: 'wants the lock, stamp (?<stamp>\d+)', event: request}
  - {match: 'has the lock', event: enter}
  - {match: 'gives the lock up', event: exit}
  - {match: '(?<message>\w+) -> (?<peer>\w+)(?:, stamp (?<stamp>\d+))?', event: send}
  - {match: '(?<message>\w+) <- (?<peer>\w+)(?:, stamp (?<stamp>\d+))?', event: receive}
values:
  message: {ASK: request, OK: reply}
