// A plan as a picture, with the evidence for each fold below it.

import { count, counted, moment, percent, titled } from "../base/format.js";
import { html, useState } from "../base/ui.js";
import { Bands } from "../charts/bands.js";
import { numeric, Table } from "./parts.js";

const MOST_CLASSES_LISTED = 4;

export function planTitle({ cv_config: config, folds }) {
  const policy = titled(config.cv_nested_type ?? config.cv_type);
  const by = config.group_column ?? config.time_column ?? config.fold_column;
  const size = config.inner_folds
    ? `nested, ${folds.length} outer and ${config.inner_folds} inner folds`
    : counted(folds.length, "fold");
  return `${policy}${by ? ` by ${[by].flat().join(" and ")}` : ""}, ${size}`;
}

export function PlanView({ plan, picture, chosen }) {
  const [withInner, setWithInner] = useState(false);
  const [drawn, left] = [picture.folds.length, plan.missing_target_rows];
  return html`
    ${
      plan.final_splits.length > 0 &&
      html`<label class="tick">
      <input type="checkbox" checked=${withInner} onChange=${() => setWithInner(!withInner)} />
      Show inner folds
    </label>`
    }
    <${Bands} picture=${picture} withInner=${withInner} chosen=${chosen} />
    ${
      drawn < plan.folds.length &&
      html`<p class="note">These are the first ${drawn} of ${count(plan.folds.length)} folds.</p>`
    }
    ${left > 0 && html`<p class="note">Left out for want of a target: ${counted(left, "row")}.</p>`}
    <${Evidence} lines=${evidenceLines(plan, drawn, withInner)} chosen=${chosen} />`;
}

function evidenceLines(plan, drawn, withInner) {
  const inner = (name, folds) =>
    withInner ? folds.map(({ fold, split }) => ({ name: `${name}${fold}`, ...split })) : [];
  return [
    ...plan.folds
      .slice(0, drawn)
      .flatMap(({ fold, split, inner_splits }) => [
        { name: `Fold ${fold}`, fold, ...split },
        ...inner(`${fold}.`, inner_splits),
      ]),
    ...inner("Final ", plan.final_splits),
    ...Object.entries(plan.holdouts).map(([name, { split }]) => ({
      name: titled(`${name}_holdout`),
      ...split,
    })),
  ];
}

function Evidence({ lines, chosen }) {
  const ifAny = (field, column) => lines.some((line) => line[field] != null) && column;
  const tally = (title, field) =>
    lines.some((line) => line[field]) && numeric(title, (line) => count(line[field] ?? 0));
  const period = (side) =>
    ifAny(`${side}_start`, {
      title: titled(`${side}_period`),
      cell: (line) => html`${moment(line[`${side}_start`])}<br />${moment(line[`${side}_end`])}`,
    });
  const balance = (side) =>
    ifAny(`${side}_class_counts`, {
      title: titled(`${side}_classes`),
      cell: (line) => html`<${Balance} counts=${line[`${side}_class_counts`] ?? {}} />`,
    });
  const columns = [
    { title: "Split", cell: (line) => line.name },
    tally("Train rows", "train_rows"),
    tally("Test rows", "test_rows"),
    tally("Train groups", "train_groups"),
    tally("Test groups", "test_groups"),
    period("train"),
    period("test"),
    tally("Tied rows left out", "tied_rows_excluded"),
    tally("Unfinished rows left out", "unfinished_rows_excluded"),
    balance("train"),
    balance("test"),
  ];
  const isChosen = (line) => chosen && line.fold === chosen;
  return html`<${Table} label="Evidence" columns=${columns} rows=${lines} isChosen=${isChosen} />`;
}

function Balance({ counts }) {
  const classes = Object.entries(counts);
  const total = classes.reduce((sum, [, rows]) => sum + rows, 0);
  const isSliver = (rows) => rows > 0 && rows < total / 100;
  function share(rows) {
    if (isSliver(rows)) return "<1%";
    return isSliver(total - rows) ? ">99%" : percent(rows / total);
  }
  if (classes.length > MOST_CLASSES_LISTED) {
    const present = classes.map(([, rows]) => rows).filter(Boolean);
    const ends = new Set([Math.min(...present), Math.max(...present)].map(share));
    return `${present.length} of ${classes.length}, each ${[...ends].join(" to ")}`;
  }
  return html`<ul class="balance">
    ${classes.map(
      ([label, rows]) =>
        html`<li title=${counted(rows, "row")}><span class="note">${label}:</span> ${share(rows)}</li>`,
    )}
  </ul>`;
}
