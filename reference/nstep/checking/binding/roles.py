"""What an argument can hold, and which names stand for what in public code."""

import re
from functools import cache

FLAGS = {
    "done": "1 if {step} ends its episode",
    "not-done": "0 if {step} ends its episode",
    "terminated": "1 if {step} reaches a terminal state",
    "not-terminated": "0 if {step} reaches a terminal state",
    "truncated": "1 if {step} meets a time limit",
    "not-truncated": "0 if {step} meets a time limit",
    "discounts": "γ, or 0 if {step} reaches a terminal state",
}
ROLES = {
    "rewards": "the reward of {reward_step}",
    "values": "V(S_t)",
    "all-values": "V(S_t) for t = 0 … T",
    "next-values": "V(S_{{t+1}})",
    "last-value": "V(S_T)",
    "final-values": "V(S_{{t+1}}), the state before any reset",
    "action-values": "Q(S_t, A_t)",
    **FLAGS,
    **{f"last-{flag}": text.format(step="the last step") for flag, text in FLAGS.items()},
    "starts": "1 if S_t starts an episode",
    "mask": "0 at a step that is skipped, such as padding",
    "ratios": "π/b",
    "log-ratios": "log π/b",
    "target": "π(A_t|S_t)",
    "log-target": "log π(A_t|S_t)",
    "behaviour": "b(A_t|S_t)",
    "log-behaviour": "log b(A_t|S_t)",
    "gamma": "γ",
    "lambda": "λ",
    "n": "n",
    "rho-max": "the threshold of ρ",
    "c-max": "the threshold of c",
    "advantage-rho-max": "the threshold of the advantage's ρ",
    "states": "the states 0 … T",
    "index": "t",
    "steps": "T",
    "envs": "N",
    "output": "zeros, to be filled in",
}
"""Each role, and how a report describes it."""

GLOBAL_ROLES = {"gamma", "lambda", "n", "steps", "envs"}
"""The roles that a global variable may have."""

CONSTANTS = {
    r"device|dev": "cpu",
    r"(use )?gae|use proper time limit": True,
    r"(use |do )?(norm|normali[sz]e|standardi[sz]e|whiten)\w*( \w+)*": False,
    r"eps|epsilon": 1e-8,
    r"path start (idx|index)": 0,
}
"""What is given for an input of such a name that has no default."""

_NOISE = re.compile(
    r"\b(batch|buf|buffer|memory|list|lst|arr|array|tensor|vec|mb|b(?= )|ep|episode|epi|traj"
    r"|trajectory|rollout|seq|sequence|np|pred|predicted|prediction|est|estimate|estimated"
    r"|level|token|flag|is|wa|all|raw|critic|state|ob|history|ph)\b"
)
_VALUE = r"(v|val|value|vf|vpred|baseline|v value|value function|vf value)"
_NEXT = r"(next|nxt|new)"
_LAST = r"(last|final|end|boot|bootstrap|bootstrapped|terminal)"
_DONE = r"(d|done|ended|end|finished|reset|dead|over|game over|absorbing|dw|boundary)"
_TERMINATED = r"(term|terminal|terminate|terminated|termination)"
_TRUNCATED = r"(trunc|truncate|truncated|truncation|time ?out|time ?limit|time limit truncated)"
_NOT = r"(not|non|no|un) ?"
_LOG = r"(log ?(p|prob|pi|probability)|lp)"
_TARGET = r"(target|new|current|cur|learner|online|pi|policy)"
_BEHAVIOUR = r"(behaviou?r|behaviou?r policy|old|actor|mu|sample)"
_THRESHOLD = r"(clip|max|bar|thresh|threshold|hat|clipping)"
_LAMBDA = r"(lam|lamb|lambd|lambda|lamda|lmbda|lmbd|lmda|lmb|lbda|lbd|λ|tau)"

_NAMES = {
    "discounts": r"pcont|discount t|gamma t|discount mask",
    "gamma": r"(\w+ )?(gamma|γ)|g|gam|df"
    r"|(reward )?(disc|discount|discounting|decay)( factor| rate)?",
    "lambda": rf"(\w+ )?{_LAMBDA}( gae| coef\w*| param\w*| value| factor| t)?|l|trace decay"
    r"|gae (param\w*|coef\w*)",
    "rewards": r"(step |env |shaped )?(r|rs|rew|rwd|reward|cost)( t| tp 1)?",
    "final-values": rf"(final|terminal|timeout|{_TRUNCATED}) (observation )?{_VALUE}",
    "next-values": rf"{_NEXT} ?{_VALUE}|{_VALUE} ?({_NEXT}|prime|tp 1|t 1|2)"
    r"|nv|next (expected |max )?q( value)?|(expected|max) next q|target (q|value)"
    r"|(max )?q( value)? (next|prime|tp 1)",
    "last-value": rf"({_LAST}|next last) ?{_VALUE}|{_VALUE} {_LAST}"
    r"|(next|last|final) (return|ret)|bootstrap|last r|(last|final) q",
    "values": rf"(old |current )?{_VALUE}( old| t| tm 1| s)?|vs|boot|(expected|exp) (target )?q",
    "action-values": r"q|q (value|val|taken|a|sa)|qa|action value|qval",
    "starts": r"start|first|new|begin",
    "last-done": rf"({_NEXT}|last|final) {_DONE}|{_DONE} ({_NEXT}|last)",
    "last-terminated": rf"({_NEXT}|last|final) {_TERMINATED}",
    "last-truncated": rf"({_NEXT}|last|final) {_TRUNCATED}",
    "last-not-done": rf"({_NEXT}|last|final) (mask|{_NOT}({_DONE}|{_TERMINATED}))",
    "done": rf"({_DONE}|last)( t| mask)?",
    "terminated": rf"{_TERMINATED}( t| mask)?",
    "truncated": rf"{_TRUNCATED}( t| mask)?",
    "not-terminated": rf"{_NOT}{_TERMINATED}( mask)?|(non ?final|bootstrap) mask",
    "not-truncated": rf"{_NOT}{_TRUNCATED}|bad mask",
    "not-done": rf"({_NOT}{_DONE}|cont|continue|continuation|alive|live)( mask)?|m|mask",
    "mask": r"(response|resp|action|attention|attn|loss|eo|completion|valid|active|seq) mask|valid",
    "advantage-rho-max": rf"({_THRESHOLD} )?(pg rho|rho pg)( {_THRESHOLD})?",
    "rho-max": rf"{_THRESHOLD} rho( threshold)?|rho {_THRESHOLD}",
    "c-max": rf"{_THRESHOLD} c( threshold)?|c {_THRESHOLD}",
    "log-ratios": r"log ?(rho|ratio|importance( ratio| weight)?)",
    "ratios": r"(rho|ρ|ratio|importance( sampling)?( ratio| weight)?|weight)( t| tm 1)?",
    "log-behaviour": rf"{_BEHAVIOUR} (action )?{_LOG}|{_LOG} {_BEHAVIOUR}|log ?(mu|b)",
    "log-target": rf"({_TARGET} )*(action )?{_LOG}( {_TARGET})?",
    "behaviour": rf"{_BEHAVIOUR} (action )?(prob|pi)|(prob|pi) {_BEHAVIOUR}|mu|b|behaviou?r",
    "target": rf"({_TARGET} )+(action )?prob|pi|target pi",
    "n": r"n|n ?step|multi ?step|td step|n step return|k",
    "steps": r"(num|max) (step|timestep|length|len)|horizon|length|len|size|ptr"
    r"|num transition per env|n timestep",
    "envs": r"(n|num) ?(env|worker|processe|actor)",
    "index": r"t|idx|i|start (idx|index)",
    "output": r"adv|advantage|ret|return|gae (out|advantage)",
}
"""The first pattern that matches the whole of a name, once `words` has tidied it."""

_EXACT_NAMES = {
    "T": "steps",
    "steps": "n",
    "start": "index",
    "discounts": "discounts",
    "gammas": "discounts",
    "out": "output",
    "states": "states",
    "S": "states",
}
"""Names whose case or plural matters."""

_WORD_IN_NAME = {
    "last-value": _LAST + r".* " + _VALUE,
    "next-values": _NEXT + r".* (q|" + _VALUE + ")",
    "rewards": "rew|reward",
    "values": _VALUE,
    "done": _DONE,
    "mask": "mask",
    "lambda": _LAMBDA,
}
"""For a required argument whose whole name is unknown, such as `scaled_rewards`."""


@cache
def words(name: str) -> str:
    """A name as singular lower-case words, without those that say nothing: `mbRews` is "rew"."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][a-z]*|\d+", name)
    singular = (re.sub(r"(?<=\w[^sr]|er|or)s$|(?<=^[qv])s$", "", part.lower()) for part in parts)
    return " ".join(_NOISE.sub("", " ".join(singular)).split())


@cache
def role_of(name: str) -> str | None:
    """The role that a name usually stands for, whatever the other arguments are."""
    if name in _EXACT_NAMES:
        return _EXACT_NAMES[name]
    if re.search(r"(token|seq\w*)_masks?$", name):
        return "mask"
    tidy = words(name)
    return next((role for role, names in _NAMES.items() if re.fullmatch(names, tidy)), None)


def likely_role_of(name: str) -> str | None:
    """The role that one word of a name suggests."""
    found = (r for r, word in _WORD_IN_NAME.items() if re.search(rf"\b({word})\b", words(name)))
    return next(found, None)
