import { html } from "../base/ui.js";
import { Badge, Sentence } from "./parts.js";

const GRAVEST_FIRST = ["error", "warning", "info"];

export function Checks({ checks }) {
  if (!checks.length) return null;
  const sorted = GRAVEST_FIRST.flatMap((level) => checks.filter((it) => it.severity === level));
  return html`<ul class="checks">
    ${sorted.map(
      ({ severity, code, message, remedy }) =>
        html`<li>
          <${Badge} kind=${severity} />
          <div>
            <p><${Sentence} text=${message} /></p>
            <p class="note"><${Sentence} text=${remedy} /> <span class="id">(${code})</span></p>
          </div>
        </li>`,
    )}
  </ul>`;
}
