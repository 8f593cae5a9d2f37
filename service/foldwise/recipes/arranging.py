"""Arranging a recipe's steps over the columns, and adding only what is needed in order to run."""

from collections.abc import Sequence
from dataclasses import replace

from foldwise.contract.problems import Refusal, listing
from foldwise.contract.recipes import Step
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Intake, Layout, Slot, Stage, origins_of
from foldwise.recipes.steps import STEPS, build_step, step_params
from foldwise.recipes.traits import Appetite, appetite_of

# An encoded matrix that is past both of these is sparse, if its reader allows.
DENSE_CELLS = 10_000_000
DENSE_COLUMNS = 500
# What a vocabulary is expected to hold, since it is not known before the fit.
WORDS_PER_DOCUMENT, MOST_WORDS = 10, 20_000

ONE_HOT = Step(type="one_hot_encoder")
MEDIAN = Step(type="simple_imputer", params={"strategy": "median"})
BLANK = Step(type="simple_imputer", params={"strategy": "constant", "fill_value": ""})


def arrange(
    sources: list[Slot],
    steps: Sequence[Step],
    model: Appetite,
    context: Context,
    rows: int,
    max_dense_cells: int,
) -> Layout:
    flow = _Flow(sources, context, rows, max_dense_cells)
    idle = [at for at, step in enumerate(steps) if not flow.run(step, f"/preprocessing/{at}")]
    intake = flow.feed(flow.slots if model.reads_features else [], model, "The model", "/model")
    if intake.sparse:  # scikit-learn's trees take NaN only in a dense matrix
        intake = Intake(flow.fill_gaps(intake.slots), sparse=True)
    return Layout(sources, flow.stages, intake, idle)


class _Flow:
    """The slots as they stand after the stages so far."""

    def __init__(self, slots: list[Slot], context: Context, rows: int, max_cells: int) -> None:
        self.slots = slots
        self.stages: list[Stage] = []
        self._context, self._rows, self._max_cells = context, rows, max_cells

    def run(self, step: Step, pointer: str) -> bool:
        """Add a requested step. False if it suits no column."""
        transformer, takes = build_step(step, self._context, pointer), STEPS[step.type].takes
        chosen = _choose(step, self.slots, pointer)
        reader = f"`{step.type}`"
        if not chosen:
            return False
        if takes == "documents":
            for slot in self._blanked(chosen):
                self._add(step, Intake([slot], sparse=False))
        elif takes == "categories":
            self._add(step, self._intake(chosen, False, reader, pointer))
        else:
            # An imputer that looks for another marker fails on NaN.
            marked = step.params.get("missing_values") is not None
            appetite = (
                replace(appetite_of(transformer), takes_nan=False)
                if marked
                else appetite_of(transformer)
            )
            # One imputer for both would fill numbers with its word for missing text.
            if takes == "imputable" and (texts := [slot for slot in chosen if slot.is_text]):
                self._add(step, Intake(self._blanked(texts) if marked else texts, sparse=False))
                chosen = [slot for slot in chosen if not slot.is_text]
            if chosen:
                self._add(step, self.feed(chosen, appetite, reader, pointer))
        return True

    def feed(self, slots: list[Slot], appetite: Appetite, reader: str, pointer: str) -> Intake:
        """Make a matrix of numbers from these slots, in the form that its reader takes."""
        slots = self._add_where_needed(ONE_HOT, slots, [slot for slot in slots if slot.is_text])
        sparse = self._intake(slots, appetite.takes_sparse, reader, pointer).sparse
        return Intake(slots if appetite.takes_nan else self.fill_gaps(slots), sparse)

    def fill_gaps(self, slots: list[Slot]) -> list[Slot]:
        return self._add_where_needed(MEDIAN, slots, [slot for slot in slots if slot.has_gaps])

    def _blanked(self, texts: list[Slot]) -> list[Slot]:
        return self._add_where_needed(BLANK, texts, [slot for slot in texts if slot.has_gaps])

    def _add_where_needed(self, step: Step, slots: list[Slot], needy: list[Slot]) -> list[Slot]:
        if not needy:
            return slots
        outputs = self._add(step, Intake(needy, sparse=False), automatic=True)
        successors = dict(zip(needy, outputs, strict=True))
        return [successors.get(slot, slot) for slot in slots]

    def _add(self, step: Step, intake: Intake, automatic: bool = False) -> list[Slot]:
        step = Step(type=step.type, params=step_params(step, self._context, ""))
        inputs, outputs = intake.slots, _outputs(step, intake.slots)
        successors: dict[Slot, list[Slot]] = {slot: [] for slot in inputs}
        for position, output in enumerate(outputs):
            successors[inputs[min(position, len(inputs) - 1)]].append(output)
        self.slots = [new for slot in self.slots for new in successors.get(slot, [slot])]
        self.stages.append(Stage(step, intake, outputs, automatic))
        return outputs

    def _intake(self, slots: list[Slot], takes_sparse: bool, reader: str, pointer: str) -> Intake:
        width = sum(slot.width for slot in slots)
        cells = width * self._rows
        too_large = cells > self._max_cells
        if takes_sparse and any(slot.mostly_zeros for slot in slots):
            return Intake(slots, too_large or (cells > DENSE_CELLS and width > DENSE_COLUMNS))
        if too_large:
            widest = max(slots, key=lambda slot: slot.width)
            raise Refusal(
                "limit_exceeded",
                f"{reader} needs a dense matrix of about {cells:,.0f} cells, but the limit is "
                f"{self._max_cells:,} (`FOLDWISE_MAX_DENSE_CELLS`). {listing(widest.origins, 3)} "
                f"alone gives about {widest.width:,.0f} of its columns. Leave that out, or give it "
                "a narrower step such as `target_encoder`.",
                pointer,
            )
        return Intake(slots, sparse=False)


def _outputs(step: Step, inputs: list[Slot]) -> list[Slot]:
    kind = STEPS[step.type]
    origins = tuple(origins_of(inputs))
    if kind.takes == "documents":
        words = min(inputs[0].distinct * WORDS_PER_DOCUMENT, MOST_WORDS)
        return [Slot(origins, width=kind.expected_width(step.params, words), mostly_zeros=True)]
    if kind.spreads:
        widths = [
            kind.expected_width(step.params, slot.distinct + slot.has_gaps) for slot in inputs
        ]
        return [
            Slot(slot.origins, distinct=2, width=width, mostly_zeros=True)
            for slot, width in zip(inputs, widths, strict=True)
        ]
    width = sum(slot.width for slot in inputs) or 1
    growth = kind.expected_width(step.params, width) / width
    if kind.widths is None:
        zeros = growth > 1 and any(slot.mostly_zeros for slot in inputs)
        return [Slot(origins, width=width * growth, mostly_zeros=zeros)]
    outputs = [
        replace(
            slot,
            is_text=slot.is_text and kind.takes == "imputable",
            has_gaps=slot.has_gaps and not kind.fills_gaps,
            width=slot.width * growth,
        )
        for slot in inputs
    ]
    if step.params.get("add_indicator"):
        outputs.append(Slot(origins, distinct=2, width=sum(slot.has_gaps for slot in inputs)))
    return outputs


def _choose(step: Step, slots: list[Slot], pointer: str) -> list[Slot]:
    """The slots that a step takes: the named ones, or all that it suits."""
    numbers, text = _suits(step)
    if step.columns is None:
        return [slot for slot in slots if (text if slot.is_text else numbers)]

    takes, named = STEPS[step.type].takes, set(step.columns)
    chosen = [slot for slot in slots if named.issuperset(slot.origins)]
    if merged := sorted(named - set(origins_of(chosen))):
        others = next(slot.origins for slot in slots if merged[0] in slot.origins)
        raise _misfit(
            f"An earlier step has mixed {listing(others)}, so `{step.type}` cannot take "
            f"`{merged[0]}` apart from them. Name them all, or move this step up.",
            pointer,
        )
    for slot in chosen:
        if slot.is_text and not (text or takes == "matrix"):
            raise _misfit(
                f"With these parameters `{step.type}` takes numbers, but `{slot.origins[0]}` is "
                "text. Encode it in an earlier step, or leave it out of `columns`.",
                pointer,
            )
        if not slot.is_text and not (numbers or takes == "categories"):
            raise _misfit(
                f"With these parameters `{step.type}` takes text, but `{slot.origins[0]}` holds "
                "numbers at this point. Leave it out of `columns`.",
                pointer,
            )
    return _in_named_order(chosen, step)


def _in_named_order(chosen: list[Slot], step: Step) -> list[Slot]:
    """Lists of categories, one for each column, follow `columns` rather than the dataset."""
    if not any(isinstance(step.params.get(name), list) for name in ("categories", "drop")):
        return chosen
    order = {name: position for position, name in enumerate(step.columns or ())}
    return sorted(chosen, key=lambda slot: order[slot.origins[0]])


def _suits(step: Step) -> tuple[bool, bool]:
    """Whether the step suits numbers, and whether it suits text."""
    takes = STEPS[step.type].takes
    if takes != "imputable":
        return takes in ("numbers", "matrix"), takes in ("categories", "documents")
    literals = [step.params.get(name) for name in ("fill_value", "missing_values")]
    if any(isinstance(literal, str) for literal in literals):
        return False, True
    any_type = step.params.get("strategy") in ("most_frequent", "constant")
    return True, any_type and all(literal is None for literal in literals)


def _misfit(detail: str, pointer: str) -> Refusal:
    return Refusal("step_column_mismatch", detail, f"{pointer}/columns")
