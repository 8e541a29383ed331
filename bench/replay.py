"""Makes long feeds as fast as Weir reads them, by editing a few bytes of the same events."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

from generate import seconds

EVENTS_PER_SECOND = 1000
# In one event of each second of `accounts`; the others add up to less.
LARGE_VOLUME = 10**9


def replay(events: Path) -> Iterator[bytes]:
    """A generated file over and over, a second at a time, with event time running on."""
    with events.open("rb") as file:
        blocks = list(iter(lambda: b"".join(itertools.islice(file, EVENTS_PER_SECOND)), b""))
    stretch = itertools.cycle(zip(seconds(), blocks, strict=False))
    for now, (then, block) in zip(seconds(), stretch, strict=False):
        yield block.replace(then.encode(), now.encode())


def accounts(count: int) -> Iterator[bytes]:
    """Trades of so many accounts in turn, a second at a time. One account in 1,000 trades large."""
    rng = random.Random(0)
    endings = rng.sample(range(EVENTS_PER_SECOND), EVENTS_PER_SECOND)
    volumes = [LARGE_VOLUME, *(rng.randrange(1000) for _ in endings[1:])]
    block = "".join(
        f'{{"ts":"@.{milli:03}Z","account":#{ending:03},"volume":{volume}}}\n'
        for milli, (ending, volume) in enumerate(zip(endings, volumes, strict=True))
    ).encode()
    # All have five digits, so that the text is as long for any count.
    beginnings = itertools.cycle(range(10_000, 10_000 + count // EVENTS_PER_SECOND))
    for now, beginning in zip(seconds(), beginnings, strict=False):
        yield block.replace(b"#", b"%d" % beginning).replace(b"@", now.encode())
