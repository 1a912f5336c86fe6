import pytest

from nstep.batch import kernels


@pytest.fixture(autouse=True)
def fresh_ledger(monkeypatch):
    """Each test starts as a program does, and stays on whole arrays unless it asks for kernels."""
    monkeypatch.setattr(kernels, "ledger", type(kernels.ledger)())
    monkeypatch.setattr(kernels, "PATIENCE", float("inf"))


@pytest.fixture
def compiled(monkeypatch):
    """Every call goes to a kernel, unless it is empty or has both a mask and an n."""
    pytest.importorskip("numba")
    monkeypatch.setattr(kernels, "PATIENCE", 0)


@pytest.fixture(params=["arrays", pytest.param("kernel", marks=pytest.mark.slow)])
def path(request):
    """Both ways to compute. Each kernel takes seconds to compile."""
    if request.param == "kernel":
        request.getfixturevalue("compiled")
