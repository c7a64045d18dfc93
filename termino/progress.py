"""Progress bars, shown on a terminal only and only once work has taken a while."""

import sys
from collections.abc import Iterable


def progress[T](items: Iterable[T], label: str, unit: str, total: int | None = None) -> Iterable[T]:
    if not (sys.stderr and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, label, total, leave=False, unit=f" {unit}", unit_scale=True, delay=0.5)
