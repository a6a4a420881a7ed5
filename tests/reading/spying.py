"""A fast path and its fallback give the same figures, so only a spy can tell which ran."""


def spy(monkeypatch, module, name):
    """A list that gains what the function returns, each time that it does."""
    function, returned = getattr(module, name), []

    def watched(*arguments, **options):
        returned.append(result := function(*arguments, **options))
        return result

    monkeypatch.setattr(module, name, watched)
    return returned
