import { count } from "../base/format.js";
import { html } from "../base/ui.js";

const DARKEST_PERCENT = 45;
const LETTERS_ACROSS_A_TILE = 32;
const LETTERS_ACROSS_A_CARD = 120;

/** A table rather than a canvas, so that it can be read aloud and copied. Shading is by row. */
export function Confusion({ confusion: { labels, cells }, unit }) {
  const longest = (texts) => Math.max(...texts.map((text) => text?.length ?? 0));
  const lettersAcross = (labels.length + 1) * longest(["Actual", ...labels, ...cells.flat().map(count)]);
  const numbered = lettersAcross > LETTERS_ACROSS_A_CARD && longest(labels) > "Actual".length;
  const names = labels.map((label) => label ?? html`<i>all others</i>`);
  const across = numbered ? names.map((_, index) => `#${index + 1}`) : names;
  const down = numbered ? names.map((name, index) => html`<b>${across[index]}</b> ${name}`) : names;
  return html`<figure class=${lettersAcross > LETTERS_ACROSS_A_TILE ? "wide" : undefined}>
    <figcaption>Confusion matrix <span class="note">(${unit.toLowerCase()})</span></figcaption>
    <div class="scroller" tabindex="0" role="group" aria-label="Confusion matrix">
      <table class="confusion">
        <thead>
          <tr><td></td><th scope="colgroup" colspan=${labels.length}>Predicted</th></tr>
          <tr><th scope="col">Actual</th>${across.map((name) => html`<th scope="col">${name}</th>`)}</tr>
        </thead>
        <tbody>
          ${cells.map((row, index) => html`<tr><th scope="row"><div>${down[index]}</div></th>${shaded(row)}</tr>`)}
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
