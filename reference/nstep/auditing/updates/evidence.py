"""The first wrong update, in words and numbers."""

import math
from collections import Counter
from collections.abc import Iterator
from textwrap import fill
from typing import Any

import numpy as np

from nstep.auditing.report import WIDTH
from nstep.auditing.settings import Settings
from nstep.auditing.updates.choices import TIE
from nstep.auditing.updates.comparison import Comparison, Update
from nstep.auditing.updates.formula import in_symbols, is_writable, right_terms, window_of
from nstep.auditing.updates.history import History
from nstep.auditing.updates.terms import watched_values


def first_wrong(history: History, settings: Settings, look: Comparison) -> Iterator[str]:
    """A wrong, missing or extra update, whichever comes first in the look."""
    e = look.episode
    episode = f"episode {history.run.names[e.number]}"
    updated = {update.entry for update in look.updates}
    extra = [
        f"{history.name(entry)} went from {history.value(entry, e.first + look.since, 0):.8g} to "
        f"{look.observed[entry]:.8g}, though no update of it was due."
        for entry in look.wrong
        if entry in look.observed and entry not in updated
    ][:1]
    update = next((u for u in look.updates if u.entry in look.wrong), None)
    if update is None:
        yield " ".join(
            [f"The first wrong update comes after step {look.look} of {episode}.", *extra]
        )
        return
    name, own = history.name(update.entry), [u for u in look.updates if u.entry == update.entry]
    yours = look.observed.get(update.entry)
    text = f"The first wrong update is that of {name}, at τ = {update.tau} in {episode}"
    if len(own) > 1:
        text += f", or a later one of that entry up to τ = {own[-1].tau}: they were made together"
    result = "leaves it unchanged" if yours is None else f"makes it {yours:.8g}"
    text += f". It should go from {update.old:.8g} to {own[-1].new:.8g}, and your code {result}."
    if look.is_open:
        text += " No other choice of what is unknown, such as a last action or a tie, gives that."
    yield " ".join([text, *extra])
    yield from _arithmetic(history, settings, look, update)


def _arithmetic(
    history: History, settings: Settings, look: Comparison, update: Update
) -> Iterator[str]:
    if not is_writable(settings, window := window_of(settings, look, update)):
        return
    terms = right_terms(settings, window)
    values = watched_values(history, settings, look, update)
    used = {"α": update.alpha, "γ": float(settings.numbers["gamma"])}
    used |= {name: values[name] for term in terms for name in term}
    known = (f"{name}\N{NBSP}=\N{NBSP}{x:.6g}" for name, x in used.items() if not math.isnan(x))
    lines = (
        f"  change  {in_symbols(settings, terms)[0]} = {update.new - update.old:.8g}",
        f"  with    {', '.join(known)}",
    )
    yield f"Counting time from τ = {update.tau} as 0, the right change is:"
    filled = "\n".join(fill(line, WIDTH, subsequent_indent=" " * 10) for line in lines)
    yield filled.replace("\N{NBSP}", " ")


def impossible_action(history: History, stated: Settings) -> str | None:
    """The first action that the stated behaviour gives no chance, while the table learnt."""
    on_policy = stated.id in ("sarsa", "td", "q-sigma-mixed") and not stated.has_behaviour_policy
    fixed = stated.target if on_policy else stated.behaviour
    name = "epsilon" if on_policy else "behaviour_epsilon"
    for e in history.learning:
        is_greedy = history.by_action and stated.in_episode(e.number).get(name) == 0
        for t, (s, a) in enumerate(zip(e.S[: e.seen], e.A, strict=False)):
            clocks = e.first + max(t - 1, 0), e.first + t
            if (fixed is not None and not fixed[s, a]) or (
                is_greedy and all(_is_worse(history, s, a, clock) for clock in clocks)
            ):
                run = history.run
                return (
                    f"The policy that you state can't have chosen action {run.actions[a]!r} in "
                    f"state {run.states[s]!r}, at t = {t} of episode {run.names[e.number]}."
                )
    return None


def follows_table(history: History) -> bool:
    """Whether an ε-greedy policy predicts the actions far better than any fixed one does."""
    counts: Counter[Any] = Counter()
    shares, by_state, for_all = [], 0.0, 0.0
    for e in history.learning if history.by_action else ():
        for t, (s, a) in enumerate(zip(e.S[: e.seen], e.A, strict=False)):
            actions, clock = history.available[s], e.first + max(t - 1, 0)
            best = [x for x in actions if not _is_worse(history, s, x, clock)]
            shares.append(((a in best) / len(best), 1 / len(actions)))
            by_state += math.log((counts[s, a] + 1) / (counts[s] + len(actions)))
            for_all += math.log((counts[None, a] + 1) / (counts[None] + len(actions)))
            counts.update([s, (s, a), None, (None, a)])
    mixtures = np.array(shares).reshape(-1, 2) @ [[0.95, 0.8, 0.5], [0.05, 0.2, 0.5]]
    return bool(np.log(mixtures).sum(axis=0).max() > max(by_state, for_all) + math.log(1e6))


def _is_worse(history: History, state: int, action: int, clock: int) -> bool:
    row = history.row(state, clock, math.nan)
    value = row.get(action, -math.inf)
    return any(other - value > TIE * abs(other) for other in row.values())
