// The fields for the search, the threshold, the metrics and the gate.

import { titled } from "../base/format.js";
import { itemChoice, itemsOf, named, shownIn } from "./draft.js";
import { recipeOf, searchKey } from "./recipe-fields.js";

/** The catalog's metrics that suit the task and the number of classes. */
export const metricsFor = (catalog, task, binary) =>
  catalog.metrics.filter((metric) => metric.task === task && (binary || !metric.binary_only));

const metricChoice = (path, label, metrics, more) => ({
  path,
  label,
  kind: "choice",
  options: named(
    metrics.map((metric) => metric.name),
    titled,
  ),
  placeholder: "Automatic",
  half: true,
  ...more,
});

export function tuningFields(catalog, draft, task, metrics, binary) {
  const modes = named(["basic", "advanced"], titled);
  const mode = {
    path: ["mode"],
    label: "Mode",
    kind: "choice",
    options: modes,
    fallback: "basic",
    local: true,
  };
  if (shownIn(mode, draft) === "basic")
    return [{ ...mode, hint: "Evaluates the parameters as they are." }];
  return [
    { ...mode, hint: "Searches for parameters. Use Nested CV to score that fairly." },
    ...searchFields(recipeOf(catalog, draft, task), draft, metrics),
    ...(binary ? thresholdFields(draft, metrics) : []),
  ];
}

/** A choice of parameter and a field for its values, for each search and then for one more. */
function spaceFields({ model, steps }, draft) {
  const ofSteps = steps.flatMap(({ params }, index) =>
    Object.keys(params).map((name) => searchKey(["preprocessing", index], name)),
  );
  const keys = [...Object.keys(model.params), ...ofSteps];
  const chosen = itemsOf(draft, "searches").map((search) => search?.key);
  return [...chosen, null].flatMap((key, index) => {
    const label = index ? `Search space, parameter ${index + 1}` : "Search space";
    const free = keys.filter((each) => each === key || !chosen.includes(each));
    const choice = { ...itemChoice("searches", index, "key", label, named(free)), local: true };
    const values = {
      path: ["searches", index, "values"],
      sentAs: ["tuning", "search_space", key],
      label: `Values of ${key}`,
      kind: "space",
      placeholder: "0.1, 1, 10   or   0.01 to 100 log",
    };
    return keys.includes(key) ? [choice, values] : [choice];
  });
}

function searchFields(recipe, draft, metrics) {
  const spaces = spaceFields(recipe, draft);
  const strategies = named(["grid", "random", "optuna"], titled);
  const settings = [
    {
      path: ["tuning", "strategy"],
      label: "Strategy",
      kind: "choice",
      options: strategies,
      fallback: "grid",
      half: true,
    },
    metricChoice(["tuning", "metric"], "Search for", metrics),
    {
      path: ["tuning", "n_trials"],
      label: "Trials",
      kind: "value",
      placeholder: "Automatic",
      half: true,
    },
    {
      path: ["tuning", "timeout"],
      label: "Timeout (seconds)",
      kind: "value",
      placeholder: "None",
      half: true,
    },
  ];
  return spaces.some((field) => field.sentAs) ? [...spaces, ...settings] : spaces;
}

function thresholdFields(draft, metrics) {
  const tune = { path: ["tune_threshold"], label: "Tune the decision threshold", kind: "flag" };
  const ofDecisions = metrics.filter((metric) => metric.needs === "predictions");
  const metric = metricChoice(["threshold_metric"], "Threshold for", ofDecisions, { half: false });
  return shownIn(tune, draft) ? [tune, metric] : [tune];
}

export function metricFields(metrics, classes, draft) {
  const drawer = "Metrics";
  const options = named(
    metrics.map((metric) => metric.name),
    titled,
  );
  const choices = { path: ["metrics"], label: "Compute", kind: "choices", options, drawer };
  const [first] = shownIn(choices, draft);
  const hint = first
    ? `${titled(first)} was ticked first, so it is the primary metric unless a search names another.`
    : "With none ticked, the usual ones.";
  return [
    { ...choices, hint },
    classes.length === 2 && {
      path: ["positive_label"],
      label: "Positive label",
      kind: "choice",
      options: named(classes),
      placeholder: "Automatic",
      drawer,
    },
  ].filter(Boolean);
}

export function gateFields(metrics, draft) {
  const drawer = "Gate";
  const choice = metricChoice(["gate", "metric"], "Gate metric", metrics, {
    placeholder: "None",
    local: true,
    drawer,
  });
  const metric = metrics.find(({ name }) => name === shownIn(choice, draft));
  const severities = [
    ["error", "An error"],
    ["warning", "A warning or an error"],
  ];
  return [
    choice,
    metric && {
      path: ["gate", "bound"],
      sentAs: ["gate", metric.higher_is_better ? "min" : "max", metric.name],
      label: metric.higher_is_better ? "At least" : "At most",
      kind: "value",
      ifEmpty: null, // which is refused, where leaving it out would run the job with no gate
      half: true,
      drawer,
    },
    { path: ["gate", "beat_baseline"], label: "Must beat the baseline", kind: "flag", drawer },
    {
      path: ["gate", "fail_on"],
      label: "Fail on",
      kind: "choice",
      options: severities,
      placeholder: "An error, if there is a gate",
      drawer,
    },
  ].filter(Boolean);
}
