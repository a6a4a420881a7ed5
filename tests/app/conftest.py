import pytest

from fourfold.app.application import create_app
from fourfold.app.uploads import Store, UploadLimits
from tests.app.visiting import Visitor


@pytest.fixture
def limits(request):
    """The usual limits on uploads, but for those that a test gives as an indirect parameter."""
    return UploadLimits(**getattr(request, "param", {}))


@pytest.fixture
def clock():
    return [0.0]


@pytest.fixture
def store(limits, clock):
    with Store(limits, lambda: clock[0]) as opened:
        yield opened


@pytest.fixture(scope="session")
def _compiled():
    return create_app(Store(UploadLimits()))


@pytest.fixture
def app(_compiled, store):
    """One for all, since its templates take longer to compile than most tests to run."""
    _compiled.config["STORE"] = store
    return _compiled


@pytest.fixture
def visitor(app):
    return Visitor(app)


@pytest.fixture
def shared_app(store):
    """The app as it is served to a network, from a machine named teacher."""
    return create_app(store, {"teacher"}, is_shared=True)


@pytest.fixture
def hosted_app(store):
    """The app behind a proxy, at https://school.example."""
    return create_app(store, {"school.example"}, origin="https://school.example")
