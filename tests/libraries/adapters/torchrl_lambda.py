"""TorchRL's λ-return, which is vectorised unless told otherwise, and its discounted return."""

from torchrl.objectives.value import TD1Estimator, TDLambdaEstimator

from tests.libraries.adapters.arrays import arrays
from tests.libraries.adapters.torchrl_multi_step import rollout


def default(request, **options):
    x = arrays(request, lacks="horizon per-step-gamma per-step-lambda")
    return _returns(x, TDLambdaEstimator(gamma=x.gamma, lmbda=x.lam, value_network=None, **options))


def looped(request):
    return default(request, vectorized=False)


def discounted(request):
    x = arrays(request, lacks="per-step-gamma")
    return _returns(x, TD1Estimator(gamma=x.gamma, value_network=None))


def _returns(x, estimator):
    steps = rollout(x)
    returns = estimator.value_estimate(steps, next_value=steps["next", "observation"])
    return {"returns": returns[..., 0]}
