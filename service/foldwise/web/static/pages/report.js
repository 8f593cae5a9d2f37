// The report's entry: the page's result view, on data that the file itself holds.

import { parseAnswer } from "../base/json.js";
import { html, render } from "../base/ui.js";
import { ResultView } from "../show/result.js";

const contents = parseAnswer(document.getElementById("contents").textContent);

const embedded = {
  folds: contents.charts.length - 1,
  charts: (fold) => contents.charts[fold ?? 0],
  rows(fold, cursor, limit) {
    const { items, total } = contents.rows[fold ?? 0];
    const next = cursor + limit;
    return {
      items: items.slice(cursor, next),
      total,
      next_cursor: next < items.length ? next : null,
    };
  },
};

const isCut = embedded.folds < contents.result.folds.length || contents.rows[0].next_cursor;
const extent = `It holds the first ${contents.rows[0].items.length} predictions of up to ${embedded.folds} folds; the service has them all.`;

render(
  html`<main>
    <${ResultView} ...${contents} source=${embedded} />
    <p class="note">A foldwise report. ${isCut && extent}</p>
  </main>`,
  document.body.appendChild(document.createElement("div")),
);
