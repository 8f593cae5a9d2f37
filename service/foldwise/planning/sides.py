"""Refuse a fold that no model could be fitted on or scored on."""

from collections.abc import Mapping, Sequence

from foldwise.contract.plans import Split
from foldwise.contract.problems import Refusal, listing
from foldwise.planning.cut import Cut
from foldwise.planning.methods import Method
from foldwise.planning.wording import counted

_MORE_ROWS = {
    "temporal": "Use fewer folds, a smaller gap, or windows that suit the span of the data.",
    "grouped": "Use fewer folds, or data with more groups.",
    "given": "Give every fold both training rows and test rows.",
}


def require_sound_sides(splits: Sequence[Split], cut: Cut, method: Method) -> None:
    for number, split in enumerate(splits, 1):
        fold = cut.label.format(number)
        if not (split.train_rows and split.test_rows):
            raise _empty_side(split, fold, cut, method)
        if cut.roles.classes is None:
            continue
        column = cut.roles.classes.column
        trained, tested = present(split.train_class_counts), present(split.test_class_counts)
        if method.every_class_on_each_side and (absent := sorted(trained ^ tested)):
            side = "test" if absent[0] in trained else "training"
            detail = (
                f"Each side of a group fold needs every class, but the {side} rows of {fold} have "
                f"no `{absent[0]}` in `{column}`. Use fewer folds, or merge classes that few "
                "groups have."
            )
            if not method.needs_classes:
                detail += " `stratified_group_k_fold` spreads the classes as far as it can."
            raise Refusal("class_missing_from_fold", detail, cut.pointer)
        if len(trained) == 1:
            detail = (
                f"A classifier needs two classes to learn from, but in the training rows of {fold} "
                f"`{column}` is always {listing(trained)}. Use a stratified method or fewer "
                "folds, or add rows of the other classes."
            )
            raise Refusal("single_class", detail, cut.pointer)


def present(counts: Mapping[str, int] | None) -> set[str]:
    return {name for name, count in (counts or {}).items() if count}


def _empty_side(split: Split, fold: str, cut: Cut, method: Method) -> Refusal:
    side = "test" if split.train_rows else "training"
    detail = f"No side of a fold may be empty, but {fold} has no {side} rows"
    if side == "training" and split.tied_rows_excluded:
        detail += f" without the {counted(split.tied_rows_excluded, 'row')} tied with its test rows"
    elif side == "training" and split.unfinished_rows_excluded:
        detail += " whose label ends before its test window starts"
    remedy = _MORE_ROWS.get(method.family, "Add rows.")
    return Refusal("empty_fold", f"{detail}. {remedy}", cut.pointer)
