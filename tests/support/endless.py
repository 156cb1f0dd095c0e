"""A wire whose topics, stories and vocabulary never stop changing."""

import random

_LETTERS = str.maketrans("0123456789", "bcdfghklmp")


def word(number):
    return "w" + f"{number:09}".translate(_LETTERS)


def document(number):
    """In one of twelve topics, each replaced in turn. Half are in a story of about five."""
    chance = random.Random(number)
    lane = chance.randrange(12)
    topic = (number + lane * 1000) // 12_000 * 12 + lane
    event = 2 * (number // 120 * 12 + lane) if chance.random() < 0.5 else 2 * number + 1
    own = [word(10**8 + 10 * event + each) for each in [0, 1, *chance.sample(range(2, 10), 6)]]
    shared = [word(topic * 100 + chance.randrange(25)) for _ in range(10)]
    title, text = " ".join(own[:4]), " ".join(shared + own[4:])
    return {"id": f"d{number}", "title": title, "text": text, "source": f"desk {chance.randrange(9)}"}


def send(client, numbers, feed="news"):
    pipeline = client.pipeline(transaction=False)
    for number in numbers:
        pipeline.xadd(f"wirecluster:{{{feed}}}:in", document(number))
    pipeline.execute()
