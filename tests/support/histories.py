"""Random entries for one id, and a model of docs/withdrawals.md that shares nothing with the product."""

import math

PAST, FUTURE = "2001-01-01T00:00:00+00:00", "2999-01-01T00:00:00+00:00"
_UNTIL = {PAST: 1, FUTURE: 2, "after lunch": math.inf}
_SPELLINGS = (str, "1.{}".format, "v{}".format, "2030-01-{:02}T08:00:00Z".format, lambda n: chr(ord("a") + n))


def history(chance, id_):
    """Entries as they are sent, in any order and with repeats, and the title that may then be public."""
    entries = []
    for number in range(chance.randint(1, 5)):
        status = chance.choice([None] * 6 + ["usable", "usable", "withheld", "canceled"])
        embargo = chance.choice([None] * 6 + [PAST, PAST, FUTURE, "after lunch"])
        title = f"flood {id_} {number}" if chance.random() < 0.75 or not (status or embargo) else None
        version = chance.choice([None, 8, 9, 10, 11])
        entries.append((title, version, status, embargo, chance.random() < 0.1))
    entries += chance.choices(entries, k=chance.randint(0, 2))
    chance.shuffle(entries)
    spell = chance.choice(_SPELLINGS)
    return [_written(id_, spell, *entry) for entry in entries], _public_title(entries)


def _written(id_, spell, title, version, status, embargo, damaged):
    fields = {"id": id_, "title": title, "version": version and spell(version), "status": status}
    fields |= {"embargo": embargo, "url": "x" * 9000 if damaged else None}
    return {name: value for name, value in fields.items() if value}


def _public_title(entries):
    def above(one, other):
        return None not in (one, other) and one > other

    def top(*versions):
        return max(filter(None, versions), default=None)

    shown = text_version = status_version = embargo_version = None
    kill, withheld, until, replaced = 0, False, 0, set()
    for title, version, status, embargo, damaged in entries:
        time = _UNTIL.get(embargo)
        if damaged or time == math.inf:  # it can only hold back
            title, status, time = None, status != "usable" and status, time and math.inf
            if not (status or time):
                continue
        if not time and status == "usable" and not title and not withheld and until == math.inf:
            time = 0
        retry = title and time in replaced and time < until and not above(version, embargo_version)
        if time is not None and not retry and not above(embargo_version, version):
            replaced.add(until)
            until, embargo_version = time, top(embargo_version, version or text_version)
        if status == "canceled":
            kill = max(kill, version or math.inf)
            continue
        releases = withheld and (status == "usable" or above(version, status_version))
        if (status == "withheld" or releases) and not above(top(text_version, status_version), version):
            withheld, status_version = status == "withheld", top(text_version, status_version, version)
        if title and (not kill or above(version, kill)) and not above(text_version, version):
            shown, text_version = title, top(text_version, version)
    return shown if (not kill or above(text_version, kill)) and not withheld and until < 2 else None
