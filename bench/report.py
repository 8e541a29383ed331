"""Prints figures as Markdown tables."""


def short(number: float) -> str:
    """Three significant digits: 1.79M, 104k, 35."""
    rounded = float(f"{number:.3g}")
    scale, suffix = (1e6, "M") if rounded >= 1e6 else (1e3, "k") if rounded >= 1e3 else (1, "")
    return f"{rounded / scale:.9f}".rstrip("0").rstrip(".") + suffix


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row("Workload", "Queries", *titles)
    print_row(*["---"] * (len(titles) + 2))
