"""Placing a recipe's steps on the columns, and adding only what is needed in order to run."""

from collections.abc import Sequence
from dataclasses import replace

from foldwise.contract.recipes import Step
from foldwise.recipes.context import Context
from foldwise.recipes.layout import Layout, Matrix, PlacedStep, Slot, origins_of
from foldwise.recipes.matrix_form import MatrixSizes
from foldwise.recipes.step_columns import choose_slots
from foldwise.recipes.steps import STEPS, build_step, degree_of, step_params
from foldwise.recipes.tags import InputTags, input_tags

# What a vocabulary is expected to hold, since it is not known before the fit.
WORDS_PER_DOCUMENT, MOST_WORDS = 10, 20_000

ONE_HOT = Step(type="one_hot_encoder")
MEDIAN = Step(type="simple_imputer", params={"strategy": "median"})
BLANK = Step(type="simple_imputer", params={"strategy": "constant", "fill_value": ""})


def place(steps: Sequence[Step], model: InputTags, context: Context, sizes: MatrixSizes) -> Layout:
    sources = {Slot.of(column): column for column in sizes.columns.values()}
    placer = _Placer(list(sources), steps, model, context, sizes)
    idle = [position for position in range(len(steps)) if not placer.place(position)]
    read = placer.slots if model.reads_features else []
    return Layout(sources, placer.placed, placer.matrix(read, model, "The model", "/model"), idle)


class _Placer:
    """`slots` are the columns as they stand after the steps that have been placed."""

    def __init__(
        self,
        slots: list[Slot],
        requested: Sequence[Step],
        model: InputTags,
        context: Context,
        sizes: MatrixSizes,
    ) -> None:
        self.slots = slots
        self.placed: list[PlacedStep] = []
        self._requested, self._model = requested, model
        self._context, self._sizes = context, sizes

    def place(self, position: int) -> bool:
        """Add a requested step. False if it suits no column."""
        step, pointer = self._requested[position], f"/preprocessing/{position}"
        transformer, kind = build_step(step, self._context, pointer), STEPS[step.type]
        chosen, reader = choose_slots(step, self.slots, pointer), f"`{step.type}`"
        if not chosen:
            return False
        if kind.takes == "documents":
            for slot in self._filled(BLANK, chosen):
                self._add(step, Matrix([slot]))
            return True
        if kind.takes == "categories":
            self._add(step, self._sizes.dense(chosen, reader, pointer))
            return True

        tags = input_tags(transformer)
        # One imputer for both would fill numbers with its word for missing text.
        if kind.takes == "imputable" and (texts := [slot for slot in chosen if slot.is_text]):
            self._add(step, Matrix(texts if tags.takes_nan else self._filled(BLANK, texts)))
            chosen = [slot for slot in chosen if not slot.is_text]
        if chosen:
            inputs = self.matrix(chosen, tags, reader, pointer, step)
            whole = kind.gives != "some" or self._stay_together(inputs.slots, position)
            self._add(step, inputs, stays_sparse=inputs.sparse and kind.keeps_zeros and whole)
        return True

    def matrix(
        self,
        slots: list[Slot],
        tags: InputTags,
        reader: str,
        pointer: str,
        step: Step | None = None,
    ) -> Matrix:
        """Make numbers of these slots, in the form that their reader takes."""
        slots = self._added(ONE_HOT, slots, [slot for slot in slots if slot.is_text])
        sparse = self._sizes.is_sparse(slots, tags, reader, pointer, _growth(step, slots))
        takes_nan = tags.sparse_takes_nan if sparse else tags.takes_nan
        slots = slots if takes_nan else self._filled(MEDIAN, slots)
        large = [it for it in self._sizes.needing_scale(slots, tags, sparse) if not it.mostly_zeros]
        scaler = Step(type="standard_scaler", params={"with_mean": tags.has_intercept})
        return Matrix(self._added(scaler, slots, large), sparse)

    def _filled(self, imputer: Step, slots: list[Slot]) -> list[Slot]:
        return self._added(imputer, slots, [slot for slot in slots if slot.admits_gaps])

    def _added(self, step: Step, slots: list[Slot], needy: list[Slot]) -> list[Slot]:
        """The slots after an automatic step on the needy ones."""
        if not needy:
            return slots
        outputs = self._add(step, Matrix(needy), automatic=True)
        successors = dict(zip(needy, outputs, strict=True))
        return [successors.get(slot, slot) for slot in slots]

    def _add(
        self, step: Step, inputs: Matrix, automatic: bool = False, stays_sparse: bool = False
    ) -> list[Slot]:
        step = Step(type=step.type, params=step_params(step, self._context, ""))
        outputs = _outputs(step, inputs.slots, stays_sparse)
        name, takes_all = f"{step.type}_{len(self.placed) + 1}", inputs.slots == self.slots
        self.placed.append(
            PlacedStep(name, step, inputs, outputs, automatic, takes_all, stays_sparse)
        )
        successors: dict[Slot, list[Slot]] = {slot: [] for slot in inputs.slots}
        for position, output in enumerate(outputs):
            successors[inputs.slots[min(position, len(inputs.slots) - 1)]].append(output)
        self.slots = [new for slot in self.slots for new in successors.get(slot, [slot])]
        return outputs

    def _stay_together(self, slots: list[Slot], position: int) -> bool:
        """Whether the slots are neighbours that no later step parts.

        A sparse matrix has no column names, so a selector's output cannot be taken apart.
        """
        if self._model.large_numbers.startswith("scaling") and any(
            map(self._sizes.is_large, slots)
        ):
            return False
        start, origins = self.slots.index(slots[0]), set(origins_of(slots))
        return self.slots[start : start + len(slots)] == slots and all(
            later.columns is None
            or origins.isdisjoint(later.columns)
            or origins <= {*later.columns}
            for later in self._requested[position + 1 :]
        )


def _growth(step: Step | None, inputs: list[Slot]) -> float:
    """How many outputs the step is expected to give for each column that it gets."""
    width = sum(slot.width for slot in inputs) or 1
    return STEPS[step.type].expected_width(step.params, width) / width if step else 1


def _outputs(step: Step, inputs: list[Slot], stays_sparse: bool) -> list[Slot]:
    kind, origins = STEPS[step.type], tuple(origins_of(inputs))
    if kind.takes == "documents":
        words = min(inputs[0].distinct * WORDS_PER_DOCUMENT, MOST_WORDS)
        return [Slot(origins, width=kind.expected_width(step.params, words), mostly_zeros=True)]
    if kind.makes_zeros:
        widths = (kind.expected_width(step.params, it.distinct + it.has_gaps) for it in inputs)
        return [
            Slot(slot.origins, distinct=2, width=width, mostly_zeros=True)
            for slot, width in zip(inputs, widths, strict=True)
        ]
    growth = _growth(step, inputs)
    if kind.gives == "mixed":
        width = sum(slot.width for slot in inputs) * growth
        power = max(slot.power for slot in inputs) * degree_of(step)
        return [Slot(origins, width=width, mostly_zeros=stays_sparse, power=power)]
    outputs = [
        replace(
            slot,
            is_text=slot.is_text and kind.takes == "imputable",
            admits_gaps=slot.admits_gaps and not kind.fills_gaps,
            has_gaps=slot.has_gaps and not kind.fills_gaps,
            width=slot.width * growth,
            mostly_zeros=slot.mostly_zeros and stays_sparse,
            power=0 if kind.scales(step.params) else slot.power,
        )
        for slot in inputs
    ]
    if step.params.get("add_indicator"):
        outputs.append(Slot(origins, distinct=2, width=sum(slot.has_gaps for slot in inputs)))
    return outputs
