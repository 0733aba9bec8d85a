"""The proof on made-up rows, some of which the live pipeline may not take."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from .made_up import Edit, MadeUp, built, scores
from .proof import Difference, Proof
from .tape import Node, Place, forbid, missing
from .values import is_gap

MOST_RETRIES, MOST_RUNS, MOST_LEADING = 80, 60, 2_000
NO_GAP = (
    "is missing, which it never was in the exported rows, and the pipeline has no rule for that"
)
NO_LEVEL = "has a level for which get_dummies makes a column that the model does not know"


class OddRows:
    """Refuses the export if a made-up row differs, or else makes such rows errors where it can."""

    def __init__(self, proof: Proof):
        self._proof, self._rows = proof, proof.rows
        # Real rows go first, since pandas takes a column's type and a date's format from them. One
        # is enough, unless the pipeline needs a batch with every level.
        count = 1 if proof.attempt(proof.alone(0)) is not None else MOST_LEADING
        self._leading: list[Edit] = [(row, {}) for row in range(min(count, len(self._rows)))]
        self._raising: list[Edit] = []
        self._passing: list[Edit] = []
        self._unlike: set[int] = set()

    def run(self, made_up: MadeUp, new_levels: Sequence[Node]) -> None:
        """`new_levels` holds, for each call of `get_dummies`, whether a row's level is new to it."""
        # A gap changes the type of a whole column of integers, so those go apart.
        batches: dict[int, list[Edit]] = {}
        for edit in made_up.gaps():
            (at,) = edit[1]
            is_whole = self._rows.dtypes.iloc[at].kind in "biu"
            batches.setdefault(at if is_whole else -1, []).append(edit)
        for batch in [*batches.values(), made_up.others()]:
            self._check(batch)
        raising, passing = (
            {at for edit in edits for at in self._new_gaps(edit)}
            for edits in (self._raising, self._passing)
        )
        for at in sorted(raising - passing | self._unlike):
            forbid(missing(self._proof.writer.columns[at][1].node), NO_GAP, Place())
        for is_new in new_levels if self._raising else ():
            if self._holds(is_new, self._raising) and not self._holds(is_new, self._passing):
                forbid(is_new, NO_LEVEL, is_new.place)

    def _holds(self, condition: Node, edits: list[Edit]) -> bool:
        probe = self._proof.writer.probe([condition])
        return bool(edits) and 1 in scores(probe, built(self._rows, edits))[0][:, 0]

    def _new_gaps(self, edit: Edit) -> set[int]:
        gaps = (at for at, it in edit[1].items() if is_gap(it))
        return {at for at in gaps if not self._rows.iloc[:, at].isna().any()}

    def _check(self, edits: list[Edit]) -> None:
        """Halves a batch for which the pipeline raises an error, until the rows to blame are found."""
        is_scored = scores(self._proof.model, built(self._rows, edits))[1]
        pending = deque([[it for it, own in zip(edits, is_scored) if own]])
        for _ in range(MOST_RUNS):
            if not pending or not (batch := pending.popleft()):
                return
            differences = self._proof.attempt(built(self._rows, self._leading + batch))
            if differences is not None:
                self._passing += batch
                self._judge(batch, differences)
            elif len(batch) > 1:
                pending += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
            else:
                self._raising += batch
        for batch in pending:
            if self._proof.attempt(built(self._rows, self._leading + batch[:1])) is None:
                self._raising += batch[:1]

    def _judge(self, batch: list[Edit], differences: list[Difference]) -> None:
        """Where a made-up row changes a column's type for its neighbours, the answer alone counts."""
        firsts = {it.row - len(self._leading): it for it in reversed(differences)}
        for count, row in enumerate(sorted(it for it in firsts if it >= 0)):
            base, changes = edit = batch[row]
            alone = self._proof.attempt(built(self._rows, [edit])) if count < MOST_RETRIES else None
            if alone == []:
                continue
            self._unlike |= (gaps := self._new_gaps(edit))
            if not gaps:
                changed = (f"{self._rows.columns[at]}={it!r}" for at, it in changes.items())
                where = f"on row {base} with {' and '.join(changed)}"
                raise (alone or [firsts[row]])[0].mismatch(where)
