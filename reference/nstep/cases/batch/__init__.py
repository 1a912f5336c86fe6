"""Cases at level `batch`: returns over arrays with `terminated` and `truncated` flags."""

from nstep.cases.batch.drafting import drafts
from nstep.cases.batch.inputs import ALGORITHMS, Steps
from nstep.cases.batch.solving import solve
from nstep.cases.batch.tagging import CONVENTIONS, TAGS, tags

__all__ = ["ALGORITHMS", "CONVENTIONS", "TAGS", "Steps", "drafts", "solve", "tags"]
