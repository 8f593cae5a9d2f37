// Asks for an API key when the service wants one.

import { hasKey, keepKey } from "../base/api.js";
import { html } from "../base/ui.js";

export function KeyPage() {
  function submit(event) {
    event.preventDefault();
    keepKey(event.target.elements.key.value.trim());
    location.reload();
  }
  return html`<form class="narrow" onSubmit=${submit}>
    <h1>This service needs a key</h1>
    <div class="card">
      <div class="field">
        <label for="key">API key</label>
        <input id="key" type="password" required pattern="[ -~]+" autocomplete="off" />
        <p class="note">It is kept in this tab only, until you close it.</p>
      </div>
      ${hasKey() && html`<p class="failure" role="alert">That key was not accepted.</p>`}
      <button class="primary">Continue</button>
    </div>
  </form>`;
}
