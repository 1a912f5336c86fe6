import pytest

from tests.compiled.support import interpreted


@pytest.fixture(autouse=True)
def _compile_only_in_slow_tests(request):
    if request.node.get_closest_marker("slow"):
        yield
    else:
        with interpreted():
            yield
