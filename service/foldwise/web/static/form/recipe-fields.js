// The fields for the features, the preprocessing and the model.

import { titled } from "../base/format.js";
import { written } from "../base/json.js";
import { itemChoice, itemsOf, named, shownIn } from "./draft.js";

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
    apply: (draft, _, type) => ({ ...draft, model: { type }, searches: [] }),
  };
}

/** The catalog's entries for the draft's model and steps. */
export function recipeOf(catalog, draft, task) {
  const type = shownIn(modelField(catalog, task), draft);
  return {
    model: catalog.models.find((model) => model.name === type),
    steps: itemsOf(draft, "preprocessing").map(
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
  const searched = draft.mode === "advanced" ? itemsOf(draft, "searches").map((it) => it?.key) : [];
  const drawer = "Features and weights";
  return [
    modelField(catalog, task),
    ...paramFields(model, ["model"], "Parameters", searched),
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
    ...steps.flatMap((step, index) => [
      { ...stepChoice(index, stepTypes), fallback: step.name },
      ...stepSettings(step, index, columns, searched),
    ]),
    {
      ...stepChoice(steps.length, stepTypes),
      hint: "Text is encoded and gaps are filled where the model needs it.",
    },
  ];
}

function stepChoice(index, options) {
  const label = index ? `Preprocessing, step ${index + 1}` : "Preprocessing";
  const choice = itemChoice("preprocessing", index, "type", label, options);
  return { ...choice, apply: (draft, ...edit) => choice.apply(searchesUpTo(index, draft), ...edit) };
}

/** A search names a step by its position, which from `index` on another step may now have. */
function searchesUpTo(index, draft) {
  const isAffected = (search) => Number(search?.key?.split(".")[1]) >= index;
  return { ...draft, searches: itemsOf(draft, "searches").filter((it) => !isAffected(it)) };
}

function stepSettings(step, index, columns, searched) {
  const place = ["preprocessing", index];
  const drawer = `Step ${index + 1}: columns and parameters`;
  return [
    {
      path: [...place, "columns"],
      label: "Columns",
      kind: "choices",
      options: named(columns),
      hint: "With none ticked, all that suit it.",
      drawer,
    },
    ...paramFields(step, place, drawer, searched),
  ];
}

/** What a search space calls a parameter of the model or step at `place`. */
export const searchKey = (place, name) => (place[0] === "model" ? name : [...place, name].join("."));

const paramFields = ({ params }, place, drawer, searched) =>
  Object.keys(params).map((name) => ({
    path: [...place, "params", name],
    label: name,
    kind: "value",
    placeholder: params[name] === null ? "" : written(params, name),
    half: true,
    drawer,
    ...(searched.includes(searchKey(place, name)) && { disabled: true, placeholder: "Searched" }),
  }));
