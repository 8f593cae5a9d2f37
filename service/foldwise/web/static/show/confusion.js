import { count } from "../base/format.js";
import { html } from "../base/ui.js";

const DARKEST_PERCENT = 45;
const MOST_CLASSES_IN_A_TILE = 4;

/** A table rather than a canvas, so that it can be read aloud and copied. Shading is by row. */
export function Confusion({ confusion: { labels, cells }, unit }) {
  const names = labels.map((label) => label ?? html`<i>all others</i>`);
  return html`<figure class=${labels.length > MOST_CLASSES_IN_A_TILE ? "wide" : undefined}>
    <figcaption>Confusion matrix <span class="note">(${unit.toLowerCase()})</span></figcaption>
    <div class="scroller" tabindex="0" role="group" aria-label="Confusion matrix">
      <table class="confusion">
        <thead>
          <tr><td></td><th scope="colgroup" colspan=${labels.length}>Predicted</th></tr>
          <tr><th scope="col">Actual</th>${names.map((name) => html`<th scope="col">${name}</th>`)}</tr>
        </thead>
        <tbody>
          ${cells.map((row, index) => html`<tr><th scope="row">${names[index]}</th>${shaded(row)}</tr>`)}
        </tbody>
      </table>
    </div>
  </figure>`;
}

function shaded(row) {
  const total = row.reduce((sum, cell) => sum + cell) || 1;
  return row.map(
    (cell) =>
      html`<td style=${{ "--shade": `${(DARKEST_PERCENT * cell) / total}%` }}>${count(cell)}</td>`,
  );
}
