"""What a benchmark found, and how it is printed."""

import math
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Figure:
    name: str
    samples: Sequence[float]
    unit: str
    at_least: float = -math.inf
    at_most: float = math.inf

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def is_met(self) -> bool:
        return self.at_least <= self.median <= self.at_most

    def row(self) -> str:
        spread = f"{_round(min(self.samples))}-{_round(max(self.samples))}"
        bounds = {"≥": self.at_least, "≤": self.at_most}
        target = "".join(f"{sign} {n:g}" for sign, n in bounds.items() if math.isfinite(n))
        cells = (
            self.name,
            f"{_round(self.median)} {self.unit}".strip(),
            spread if len(self.samples) > 1 else "",
            target if self.is_met else f"{target}: **missed**",
        )
        return f"| {' | '.join(cells)} |"


def interleaved(rounds: int, **contenders: Callable[[], float]) -> dict[str, list[float]]:
    """Each in turn, round after round, so that a machine's moods fall on all alike."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            samples[name].append(measure())
    return samples


def ratios(ours: Sequence[float], theirs: Sequence[float]) -> list[float]:
    return [a / b for a, b in zip(ours, theirs, strict=True)]


def percentile(samples: Sequence[float], share: int) -> list[float]:
    return [sorted(samples)[math.ceil(len(samples) * share / 100) - 1]]


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def plot(title: str, bars: Mapping[str, Figure]) -> str:
    """An SVG of the medians, with their spread as whiskers."""
    scale = 420 / max(max(figure.samples) for figure in bars.values())
    shapes = []
    for at, (label, figure) in enumerate(bars.items()):
        y, low, high = 44 + 34 * at, min(figure.samples) * scale, max(figure.samples) * scale
        colour = "#1d7fd6" if label.startswith("Twite") else "#aab2ba"
        shapes.append(
            f'<text x="180" y="{y + 17}" text-anchor="end">{escape(label)}</text>'
            f'<rect x="190" y="{y}" width="{figure.median * scale:.0f}" height="24" '
            f'fill="{colour}"/>'
            f'<path d="M{190 + low:.0f} {y + 12}H{190 + high:.0f}" stroke="#111"/>'
            f'<text x="{198 + high:.0f}" y="{y + 17}">{_round(figure.median)}</text>\n'
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{54 + 34 * len(bars)}" '
        'font-family="sans-serif" font-size="14">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<text x="190" y="26" font-weight="bold">{escape(title)}</text>\n{"".join(shapes)}</svg>\n'
    )


def _round(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
