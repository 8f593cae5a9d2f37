// The fields of a plan request. The catalog says which settings each method takes.

import { titled } from "../base/format.js";
import { named, shownIn } from "./draft.js";

const NESTED = "nested_cv";
const MORE = "More settings";

// How settings look, in the order shown. One that is not listed here gets a plain field.
const LOOKS = {
  group_column: { label: "Group column", column: true, hint: "Rows with one id stay on one side." },
  time_column: { label: "Clock", column: true, placeholder: "Automatic" },
  fold_column: { label: "Fold column", column: true },
  n_folds: { label: "Folds" },
  inner_folds: { label: "Inner folds" },
  n_repeats: { label: "Repeats" },
  test_fraction: { label: "Test fraction" },
  gap: { label: "Gap (rows)" },
  test_size: { label: "Test size (rows)" },
  max_train_size: { label: "Window (rows)", placeholder: "Expanding" },
  shuffle: { label: "Shuffle", kind: "flag", half: false },
  random_state: { label: "Fold split seed" },
  gap_duration: { label: "Gap (time)", kind: "text", placeholder: "Such as P7D", drawer: MORE },
  test_duration: {
    label: "Test size (time)",
    kind: "text",
    placeholder: "Such as P1M",
    drawer: MORE,
  },
  max_train_duration: {
    label: "Window (time)",
    kind: "text",
    placeholder: "Such as P1Y",
    drawer: MORE,
  },
  time_format: {
    label: "Clock format",
    kind: "text",
    placeholder: "Such as %d/%m/%Y",
    drawer: MORE,
  },
  time_ties: {
    label: "Tied timestamps",
    kind: "choice",
    options: named(["reject", "exclude"], titled),
    drawer: MORE,
  },
  label_end_column: { label: "Label end", column: true, half: true, drawer: MORE },
  splits: { label: "Splits as JSON", placeholder: "", half: false, drawer: MORE },
};

export function targetFields(dataset, draft) {
  const names = dataset.columns.map((column) => column.name);
  const target = {
    path: ["target_column"],
    label: "Target",
    kind: "choice",
    options: named(names),
    fallback: names.at(-1),
    half: true,
  };
  const { missing } = dataset.columns[names.indexOf(shownIn(target, draft))];
  const tasks = named(["classification", "regression"], titled);
  return [
    target,
    {
      path: ["task"],
      label: "Task",
      kind: "choice",
      options: tasks,
      placeholder: "Automatic",
      half: true,
    },
    missing > 0 && {
      path: ["missing_target"],
      label: "Leave out rows without a target",
      kind: "flag",
      sends: "exclude",
    },
  ].filter(Boolean);
}

export function splitFields(catalog, dataset, draft) {
  const entryOf = (name) => catalog.methods.find((entry) => entry.name === name);
  const method = {
    path: ["cv_config", "cv_type"],
    label: "Method",
    kind: "choice",
    options: named(
      catalog.methods.map((entry) => entry.name),
      titled,
    ),
    placeholder: "Automatic",
  };
  const policy = {
    path: ["cv_config", "cv_nested_type"],
    label: "Nested split policy",
    kind: "choice",
    options: named(catalog.policies, titled),
    fallback: "auto",
  };
  const chosen = entryOf(shownIn(method, draft) || "k_fold");
  const nested = chosen.name === NESTED;
  const cutter = (nested && entryOf(shownIn(policy, draft))) || chosen;
  const defaults = { ...cutter.settings, ...(nested && { inner_folds: null }) };
  delete defaults.cv_nested_type;

  const names = [...new Set([...Object.keys(LOOKS), ...Object.keys(defaults)])];
  const settings = names
    .filter((name) => name in defaults)
    .map((name) => settingField(name, cutter, dataset, nested));
  const shuffle = settings.find((field) => field.path[1] === "shuffle");
  const holdouts = ["test", "validation"].map(holdoutField);
  // Only a temporal plan's holdouts are not drawn at random.
  const drawsHoldout = !("gap" in defaults) && holdouts.some((field) => shownIn(field, draft));
  const shuffles = drawsHoldout || (shuffle && shownIn(shuffle, draft));
  return [
    {
      ...method,
      hint: shownIn(method, draft) ? chosen.summary : "K-fold, stratified for classification.",
    },
    ...(nested ? [policy] : []),
    ...settings.filter((field) => shuffles || field.path[1] !== "random_state"),
    ...holdouts,
  ];
}

function settingField(name, method, dataset, nested) {
  const usual = method.settings[name];
  const field = {
    path: ["cv_config", name],
    label: titled(name),
    kind: "value",
    placeholder: String(usual ?? "Automatic"),
    half: !LOOKS[name]?.column,
    ...LOOKS[name],
  };
  if (field.column) {
    const unset = method.required.includes(name) ? "Choose a column" : "None";
    const placeholder = ("gap" in method.settings && LOOKS[name].placeholder) || unset;
    return {
      ...field,
      kind: "choice",
      options: named(dataset.columns.map((it) => it.name)),
      placeholder,
    };
  }
  // Time never shuffles, and a random draw always does.
  if (name === "shuffle")
    return { ...field, fallback: usual, disabled: !usual || "test_fraction" in method.settings };
  return name === "n_folds" && nested ? { ...field, label: "Outer folds" } : field;
}

const holdoutField = (name) => ({
  path: ["holdouts", name, "fraction"],
  label: `${titled(name)} holdout`,
  kind: "value",
  placeholder: "Such as 0.2",
  half: true,
  drawer: "Holdouts",
});
