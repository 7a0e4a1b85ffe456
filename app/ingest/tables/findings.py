"""What is true of a whole table that is read in parts, such as the order of its dates or its decimal mark."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import takewhile
from typing import Any, SupportsInt, TypeVar

T = TypeVar("T", bound=Hashable)


class Findings:
    """Each part adds its own answer to a question, and goes on with that of all the parts so far.

    When a part changes an answer that others have acted on, all are read again. So every part must put the question,
    whatever its own rows hold.
    """

    def __init__(self) -> None:
        self.are_revised = False
        self._answers: dict[Hashable, frozenset[Any]] = {}
        self._counts: Counter[str] = Counter()

    def gathered(self, question: Hashable, own: Iterable[T]) -> frozenset[T]:
        earlier, answer = self._answers.get(question), frozenset(own)
        if earlier is not None:
            if answer <= earlier:
                return earlier
            # Later answers may rest on the one that has changed.
            self._answers = dict(takewhile(lambda entry: entry[0] != question, self._answers.items()))
            self.are_revised, answer = True, answer | earlier
        self._answers[question] = answer
        return answer

    def anywhere(self, question: Hashable, here: object) -> bool:
        return bool(self.gathered(question, [True] if here else []))

    def so_far(self, what: str, count: SupportsInt) -> int:
        """A running total, for notes and warnings: those of the last part speak for all."""
        self._counts[what] += int(count)
        return self._counts[what]

    def start_again(self) -> None:
        self.are_revised = False
        self._counts.clear()
