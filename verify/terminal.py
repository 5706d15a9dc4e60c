"""Keeping users' text harmless in a terminal. Entry: `printable`."""


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot drive a terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
