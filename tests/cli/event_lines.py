"""Logs written out line by line, as the unit tests write them."""


def events(*lines):
    """Each line is `TIME PROCESS EVENT [MESSAGE PEER] [key=value...]`, with `-` for no time."""
    found = []
    for line in lines:
        time, process, event, *rest = line.split()
        words = [word for word in rest if "=" not in word]
        found.append({**({} if time == "-" else {"time": time}), "process": process, "event": event,
                      **dict(zip(("message", "peer"), words)), **dict(word.split("=") for word in rest if "=" in word)})
    return found
