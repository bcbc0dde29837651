name: shiviz-clock-last
description: ShiViz logs, with each event above its host and vector clock
extends: shiviz
record: '^(?!\S+ \{")'
prefix: '^(?=.*\n(?<process>\S+) (?<vector>\{.*\}))'
samples:
  - lines: ['entered CS', 'ada {"ada":4}', 'left CS', 'bo {"bo":1}']
    events: [{event: enter, process: ada}, {event: exit, process: bo}]
