"""How busy this process is."""

import time
from collections import deque

_LOOKS_KEPT = 10


class OwnLoad:
    def __init__(self) -> None:
        self._looks = deque([(time.monotonic(), time.process_time())], _LOOKS_KEPT)

    def cores(self) -> float:
        """How many it has kept busy over the last few looks, its child processes aside."""
        (then, used_then), (now, used) = self._looks[0], (time.monotonic(), time.process_time())
        self._looks.append((now, used))
        return (used - used_then) / (now - then)
