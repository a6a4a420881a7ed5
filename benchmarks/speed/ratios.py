"""How a ratio is shown beside its aim."""


def ratio(theirs, ours, aim=None):
    times = theirs / ours
    shown = f"{times:.0f}×" if times >= 20 else f"{times:.1f}×"
    if aim is None:
        return shown
    return f"{shown} ({aim})" if times >= aim else f"**{shown}** ({aim})"


def over(ours, floor, most=None, digits=1):
    """For a ratio that should be small."""
    shown = f"{ours / floor:.{digits}f}"
    if most is None:
        return shown
    return f"{shown} ({most})" if float(shown) <= most else f"**{shown}** ({most})"
