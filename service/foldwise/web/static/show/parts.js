// The few building blocks of every view.

import { html, useId } from "../base/ui.js";

export const Heading = ({ title, about, children }) =>
  html`<header class="heading">
    <div>
      <h1>${title}</h1>
      ${about && html`<p class="note">${about}</p>`}
    </div>
    ${children && html`<div class="actions">${children}</div>`}
  </header>`;

export function Card({ title, about, tools, children }) {
  const id = useId();
  return html`<section class="card" aria-labelledby=${id}>
    <header>
      <div>
        <h2 id=${id}>${title}</h2>
        ${about && html`<p class="note">${about}</p>`}
      </div>
      ${tools}
    </header>
    ${children}
  </section>`;
}

/** The service's sentences, with what they put between backticks set as code. */
export const Sentence = ({ text }) =>
  text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

export const Failure = ({ error, id }) =>
  error && html`<p class="failure" role="alert" id=${id}><${Sentence} text=${error.message} /></p>`;

export const Waiting = ({ error }) =>
  error ? html`<${Failure} error=${error} />` : html`<p class="note" role="status">Loading…</p>`;

export const Badge = ({ kind }) => html`<span class="badge ${kind}">${kind}</span>`;

/** Entries are `[term, description]`. One with no description is left out. */
export const Facts = ({ entries }) =>
  html`<dl class="facts">
    ${entries
      .filter(([, description]) => description != null)
      .map(([term, description]) => html`<div><dt>${term}</dt><dd>${description}</dd></div>`)}
  </dl>`;

/** Columns are `{title, cell, numeric}`. One that is false is left out. */
export function Table({ label, columns, rows, isChosen }) {
  const shown = columns.filter(Boolean);
  const look = (column) => (column.numeric ? "numeric" : undefined);
  return html`<div class="scroller" tabindex="0" role="group" aria-label=${label}>
    <table aria-label=${label}>
      <thead>
        <tr>${shown.map((column) => html`<th scope="col" class=${look(column)}>${column.title}</th>`)}</tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr class=${isChosen?.(row) ? "chosen" : undefined}>
              ${shown.map((column) => html`<td class=${look(column)}><div>${column.cell(row)}</div></td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}

export const numeric = (title, cell) => ({ title, cell, numeric: true });

/** Options are `[value, text]`. */
export function Picker({ label, value, options, onPick }) {
  const id = useId();
  return html`<div class="picker">
    <label for=${id}>${label}</label>
    <select id=${id} value=${value} onChange=${(event) => onPick(event.target.value)}>
      ${options.map(([option, text]) => html`<option value=${option}>${text}</option>`)}
    </select>
  </div>`;
}
