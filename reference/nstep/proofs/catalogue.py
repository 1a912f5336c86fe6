"""Every claim, in the order in which they are shown."""

from nstep.proofs.claims import (
    boxes,
    coefficients,
    control_variates,
    false_identities,
    family,
    fixed_points,
    importance_sampling,
    masks,
    misprints,
    one_step_and_monte_carlo,
    policies,
    q_sigma,
    recursions,
    stream_recursions,
    stream_returns,
    tree_backup,
    v_trace,
)

_TOPICS = (
    recursions,
    one_step_and_monte_carlo,
    control_variates,
    importance_sampling,
    tree_backup,
    q_sigma,
    family,
    fixed_points,
    policies,
    boxes,
    stream_recursions,
    stream_returns,
    v_trace,
    masks,
    coefficients,
    false_identities,
    misprints,
)

CLAIMS = {claim.id: claim for module in _TOPICS for claim in module.topic.claims}
