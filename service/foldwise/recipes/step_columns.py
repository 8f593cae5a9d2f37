"""Which columns a step takes: the named ones, or all that it suits."""

from foldwise.contract.problems import Refusal, listing
from foldwise.contract.recipes import Step
from foldwise.recipes.layout import Slot, origins_of
from foldwise.recipes.steps import STEPS, lists_by_column


def choose_slots(step: Step, slots: list[Slot], pointer: str) -> list[Slot]:
    numbers, text = _suits(step)
    if step.columns is None:
        suited = [slot for slot in slots if (text if slot.is_text else numbers)]
        return suited and _in_named_order(suited, step, pointer)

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
    return _in_named_order(chosen, step, pointer)


def _in_named_order(chosen: list[Slot], step: Step, pointer: str) -> list[Slot]:
    """Lists of categories, one for each column, follow `columns` rather than the dataset."""
    for name in lists_by_column(step):
        if len(step.params[name]) != len(chosen):
            counts = f"{len(step.params[name])} for {len(chosen)} columns"
            detail = f"`{name}` needs one entry for each column, but has {counts}."
            raise Refusal("invalid_parameter", detail, f"{pointer}/params/{name}")
    if step.columns is None or not lists_by_column(step):
        return chosen
    order = {name: position for position, name in enumerate(step.columns)}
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
