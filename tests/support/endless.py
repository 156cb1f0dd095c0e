"""A wire whose vocabulary never stops growing."""

_LETTERS = str.maketrans("0123456789", "bcdfghklmp")


def word(number):
    return "w" + f"{number:09}".translate(_LETTERS)


def document(number, chance):
    """One of twelve running stories, each replaced by a new one in turn, and two words never seen before."""
    lane = chance.randrange(12)
    story = (number + lane * 1000) // 12_000 * 12 + lane
    words = [word(story * 100 + chance.randrange(25)) for _ in range(12)]
    words += [word(10**8 + 2 * number + extra) for extra in range(2)]
    return {"id": f"d{number:07}", "title": " ".join(words[:4]), "text": " ".join(words[4:])}
