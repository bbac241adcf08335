"""One row's outcomes as lines of text."""

import itertools
import statistics
from collections.abc import Iterator

from bench.runner import Outcome

MAX_LISTED_NAMES = 5


def format_median_and_range(values: list[float], digits: int, unit: str) -> str:
    """Format the median of `values`, then their minimum and maximum."""
    median, minimum, maximum = statistics.median(values), min(values), max(values)
    return f"{median:8.{digits}f}{unit} ({minimum:.{digits}f}-{maximum:.{digits}f})"


def compute_ratios(baseline: Outcome, peer: Outcome) -> list[float]:
    """The time of `peer` over that of `baseline`, for each repeat. A single run is reused."""
    return [
        b.seconds / a.seconds
        for a, b in zip(baseline.measurements, itertools.cycle(peer.measurements))
    ]


def format_outcomes(outcomes: list[Outcome]) -> Iterator[str]:
    baseline = outcomes[0]
    for outcome in outcomes:
        line = f"  {outcome.label:<21}"
        if outcome.failure:
            yield f"{line} FAILED: {outcome.failure}"
            continue
        line += f"{format_median_and_range([measurement.seconds for measurement in outcome.measurements], 3, ' s'):<29}"
        line += f"{max(measurement.megabytes for measurement in outcome.measurements):6.0f} MB"
        if outcome is not baseline and not baseline.failure:
            line += format_median_and_range(compute_ratios(baseline, outcome), 2, "x")
        yield line
        if codes := sorted({measurement.exit_code for measurement in outcome.measurements} - {0}):
            yield f"    exit code {', '.join(map(str, codes))}"
        if names := outcome.differing_tables:
            yield f"    {len(names)} TABLES DIFFER, among them {', '.join(names[:MAX_LISTED_NAMES])}"
