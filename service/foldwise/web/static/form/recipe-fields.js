// The fields for the features, the preprocessing and the model.

import { titled } from "../base/format.js";
import { written } from "../base/json.js";
import { named, shownIn, withValue } from "./draft.js";

const FIRST_MODELS = { classification: "logistic_regression", regression: "ridge_regression" };

function modelField(catalog, task) {
  const suitable = catalog.models.filter((model) => model.installed && model.task === task);
  return {
    path: ["model", "type"],
    label: "Model",
    kind: "choice",
    options: named(
      suitable.map((model) => model.name),
      titled,
    ),
    fallback: FIRST_MODELS[task],
    // Another model's parameters mean something else, even where their names are the same.
    apply: (draft, _, type) => withValue({ ...draft, model: { type } }, ["tuning", "search_space"]),
  };
}

/** The catalog's entries for the draft's model and steps. */
export function recipeOf(catalog, draft, task) {
  const type = shownIn(modelField(catalog, task), draft);
  const steps = Array.isArray(draft.preprocessing) ? draft.preprocessing : [];
  return {
    model: catalog.models.find((model) => model.name === type),
    steps: steps.map(
      (step) => catalog.steps.find(({ name }) => name === step?.type) ?? catalog.steps[0],
    ),
  };
}

/** `columns` are those that the plan leaves free. */
export function recipeFields(catalog, columns, draft, task) {
  const { model, steps } = recipeOf(catalog, draft, task);
  const stepTypes = named(
    catalog.steps.map((step) => step.name),
    titled,
  );
  const drawer = "Features and weights";
  return [
    modelField(catalog, task),
    ...paramFields(model, ["model"], "Parameters"),
    {
      path: ["exclude_columns"],
      label: "Leave out",
      kind: "choices",
      options: named(columns),
      drawer,
    },
    {
      path: ["weight_column"],
      label: "Weight column",
      kind: "choice",
      options: named(columns),
      placeholder: "None",
      drawer,
    },
    ...steps.flatMap((step, index) => stepFields(step, index, stepTypes, columns)),
    {
      path: ["next_step"],
      label: steps.length ? "More preprocessing" : "Preprocessing",
      kind: "adder",
      action: "Add step",
      placeholder: "Choose a step",
      options: stepTypes,
      local: true,
      hint: "Text is encoded and gaps are filled where the model needs it.",
      apply: (draft, _, type) => withValue(draft, ["preprocessing", steps.length], { type }),
    },
  ];
}

function stepFields(step, index, options, columns) {
  const [place, label] = [["preprocessing", index], `Step ${index + 1}`];
  const drawer = `${label}: columns and parameters`;
  return [
    {
      path: [...place, "type"],
      label,
      kind: "choice",
      options,
      fallback: step.name,
      removable: true,
      apply: (draft, _, type) => withValue(withoutStepSearches(draft), place, type && { type }),
    },
    {
      path: [...place, "columns"],
      label: "Columns",
      kind: "choices",
      options: named(columns),
      hint: "With none ticked, all that suit it.",
      drawer,
    },
    ...paramFields(step, place, drawer),
  ];
}

/** A search names a step by its position, which another step may now have. */
function withoutStepSearches(draft) {
  const searches = Object.entries(draft.tuning?.search_space ?? {});
  const kept = searches.filter(([key]) => !key.startsWith("preprocessing."));
  return withValue(draft, ["tuning", "search_space"], Object.fromEntries(kept));
}

const paramFields = ({ params }, place, drawer) =>
  Object.keys(params).map((name) => ({
    path: [...place, "params", name],
    label: name,
    kind: "value",
    placeholder: params[name] === null ? "" : written(params, name),
    half: true,
    drawer,
  }));
