"""Finding keywords in a text, in a time that depends on the text alone, whatever the keywords.

Libraries for Aho-Corasick report every occurrence, and the keywords `a`, `aa`, `aaa` and so on have
hundreds at each position. This one reports each keyword once.
"""

from collections import deque
from collections.abc import Iterable

import regex

from core.text import words

# Put around each word of a spaced script, so that a whole word is found as a plain substring.
_EDGE = "\1"
_SPACED_WORD = regex.compile(rf"(?V1)({words.SPACED_LETTER}[{words.SPACED_LETTER}\p{{M}}]*+)")
_GAP = regex.compile(r"[\s\p{Cc}]+")
_STRAY_ACCENTS = regex.compile(r"[\u0300-\u036f]+")
_ROOT = 0


def fold(text: str) -> str:
    """As search folds it, with one space for each gap."""
    return _GAP.sub(" ", _STRAY_ACCENTS.sub("", words.fold(text))).strip()


def _with_edges(text: str) -> str:
    return _EDGE.join(_SPACED_WORD.split(fold(text)))


class Matcher:
    """An Aho-Corasick automaton. In scripts without spaces, any match is a whole word."""

    def __init__(self, keywords: Iterable[tuple[str, bool]]) -> None:
        """Each keyword comes with whether it must be a whole word."""
        self._next: list[dict[str, int]] = [{}]
        self._ending: dict[int, list[int]] = {}
        for index, (keyword, is_whole) in enumerate(keywords):
            marked = _with_edges(keyword)
            if pattern := marked if is_whole else marked.strip(_EDGE):
                self._ending.setdefault(self._add(pattern), []).append(index)
        self._fallback = self._link()

    def find(self, texts: Iterable[str]) -> set[int]:
        """The positions, among those given, of the keywords that are in any of the texts."""
        moves, fallback = self._next, self._fallback
        reached = set()
        for text in filter(None, texts):
            state = _ROOT
            for character in _with_edges(text):
                while state and character not in moves[state]:
                    state = fallback[state]
                if state := moves[state].get(character, _ROOT):
                    reached.add(state)
        # A state's fallbacks are the suffixes of what it has read, so they were reached too.
        for state in list(reached):
            while (state := fallback[state]) and state not in reached:
                reached.add(state)
        return {index for state in reached for index in self._ending.get(state, ())}

    def _add(self, pattern: str) -> int:
        state = _ROOT
        for character in pattern:
            state = self._next[state].setdefault(character, len(self._next))
            if state == len(self._next):
                self._next.append({})
        return state

    def _link(self) -> list[int]:
        """For each state, the one for its longest proper suffix."""
        fallback = [_ROOT] * len(self._next)
        waiting = deque(self._next[_ROOT].values())
        while waiting:
            state = waiting.popleft()
            for character, child in self._next[state].items():
                suffix = fallback[state]
                while suffix and character not in self._next[suffix]:
                    suffix = fallback[suffix]
                fallback[child] = self._next[suffix].get(character, _ROOT)
                waiting.append(child)
        return fallback
