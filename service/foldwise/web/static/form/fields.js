// The controls for a list of fields, each with its label, hint and error.

import { html, useId, useLayoutEffect, useRef } from "../base/ui.js";
import { Failure, Sentence } from "../show/parts.js";
import { pointerOf, shownIn, withValue } from "./draft.js";

/**
 * `form` is `{draft, setDraft, fault, error}`, where `fault` is the field that caused `error`.
 * Neighbours that name the same `drawer` are folded away together.
 */
export function Fields({ fields, form }) {
  const runs = [];
  for (const field of fields) {
    if (field.drawer && field.drawer === runs.at(-1)?.[0].drawer) runs.at(-1).push(field);
    else runs.push([field]);
  }
  return html`<div class="fields">
    ${runs.map((run) =>
      run[0].drawer
        ? html`<${Drawer} key=${run[0].drawer} fields=${run} form=${form} />`
        : fieldNode(run[0], form),
    )}
  </div>`;
}

const fieldNode = (field, form) =>
  html`<${Field} key=${field.path.join("/")} field=${field} form=${form} />`;

function Drawer({ fields, form }) {
  const details = useRef();
  const holdsFault = fields.includes(form.fault);
  useLayoutEffect(() => {
    if (holdsFault) details.current.open = true;
  }, [holdsFault, form.error]);
  const inUse = fields.filter((field) => {
    const shown = shownIn(field, form.draft);
    return shown === true || shown.length > 0;
  });
  return html`<details ref=${details} class="wide">
    <summary>${fields[0].drawer} ${inUse.length > 0 && html`<span class="badge">${inUse.length} set</span>`}</summary>
    <div class="fields">${fields.map((field) => fieldNode(field, form))}</div>
  </details>`;
}

function Field({ field, form }) {
  const id = useId();
  const error = form.fault === field && form.error;
  const Control = CONTROLS[field.kind] ?? TextControl;
  const attributes = {
    id,
    name: pointerOf(field),
    disabled: field.disabled,
    "aria-invalid": Boolean(error),
    "aria-describedby": error ? `${id}-error` : field.hint && `${id}-hint`,
  };
  const enter = (value) =>
    form.setDraft((draft) => (field.apply ?? withValue)(draft, field.path, value));
  return html`
    <div class=${field.half ? "field" : "field wide"}>
      <${Control} field=${field} shown=${shownIn(field, form.draft)} enter=${enter} attributes=${attributes} />
      ${field.hint && html`<p class="note" id="${id}-hint"><${Sentence} text=${field.hint} /></p>`}
    </div>
    <${Failure} id="${id}-error" error=${error} />`;
}

const Caption = ({ field, attributes }) =>
  html`<label class="caption" for=${attributes.id}>${field.label}</label>`;

const TextControl = ({ field, shown, enter, attributes }) => html`
  <${Caption} field=${field} attributes=${attributes} />
  <input
    type="text"
    autocomplete="off"
    autocapitalize="off"
    spellcheck=${false}
    placeholder=${field.placeholder}
    value=${shown}
    onInput=${(event) => enter(event.target.value)}
    ...${attributes}
  />`;

const ChoiceControl = ({ field, shown, enter, attributes }) => html`
  <${Caption} field=${field} attributes=${attributes} />
  <select value=${shown} onChange=${(event) => enter(event.target.value)} ...${attributes}>
    ${field.placeholder && html`<option value="">${field.placeholder}</option>`}
    ${field.options.map(([value, text]) => html`<option key=${value} value=${value}>${text}</option>`)}
  </select>`;

const FlagControl = ({ field, shown, enter, attributes }) =>
  html`<label class="tick">
    <input type="checkbox" checked=${shown} onChange=${() => enter(!shown)} ...${attributes} />
    ${field.label}
  </label>`;

function ChoicesControl({ field, shown, enter, attributes }) {
  const toggle = (value) =>
    enter(shown.includes(value) ? shown.filter((it) => it !== value) : [...shown, value]);
  return html`<fieldset tabindex="-1" ...${attributes}>
    <legend>${field.label}</legend>
    <div class="ticks">
      ${field.options.map(
        ([value, text]) =>
          html`<label class="tick" key=${value}>
            <input type="checkbox" checked=${shown.includes(value)} onChange=${() => toggle(value)} />
            ${text}
          </label>`,
      )}
    </div>
  </fieldset>`;
}

const CONTROLS = { choice: ChoiceControl, choices: ChoicesControl, flag: FlagControl };
