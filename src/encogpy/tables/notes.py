"""Warnings about oddities in a table that did not stop it from being read."""

from collections.abc import Callable, Hashable, Iterable, Iterator


class Notes:
    """Messages in the order of their first mention, one for each topic.

    A file that is read in batches thus gives the notes that it would give whole.
    """

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts: dict[Hashable, str] = {text: text for text in texts}
        self._tallies: dict[Hashable, tuple[int, Callable[[int], str]]] = {}

    def add(self, *texts: str) -> None:
        """Add those of the messages that are new."""
        self._texts |= {text: text for text in texts}

    def tally(self, topic: Hashable, count: int, words: Callable[[int], str]) -> None:
        """Add to the topic's count. The topic's first ``words`` makes a message of the total."""
        before, words = self._tallies.get(topic, (0, words))
        self._tallies[topic] = before + count, words
        self._texts[topic] = words(before + count)

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts.values())
