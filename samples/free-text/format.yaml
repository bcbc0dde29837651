name: printers
description: Two offices share a printer by Ricart-Agrawala, and write to one log.
# What every line starts with. A named group fills the event's field of that name.
prefix: '^(?<time>\S+ \S+) \[(?<process>\w+)\] '
# The first rule that matches the rest of the line wins.
rules:
  - match: 'asking everyone for the printer, ticket (?<stamp>\d+)'
    events: [{event: request}, {event: send, message: request, peer: '*'}]
  - {match: 'sent (?<message>\S+) to (?<peer>\w+)', event: send}
  - {match: 'got (?<message>\S+) from (?<peer>\w+)(?:, ticket (?<stamp>\d+))?', event: receive}
  - {match: '(?<peer>\w+) will have to wait', event: defer}
  - {match: 'done printing', event: exit}
  - {match: 'printing', event: enter}
  - {match: 'listening on port'} # known, and ignored
values:
  message: {ASK: request, GO-AHEAD: reply}
assume: {algorithm: ricart-agrawala}
