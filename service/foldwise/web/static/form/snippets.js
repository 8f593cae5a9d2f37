// A job request as a command or a script that sends the very same request.

import { hasKey, serviceUrl } from "../base/api.js";
import { html, useState } from "../base/ui.js";

const PYTHON_WORDS = { true: "True", false: "False", null: "None" };
const STRING_OR_WORD = /"(?:[^"\\]|\\.)*"|true|false|null/g;

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function asCurl(request) {
  return [
    `curl ${quoted(`${serviceUrl()}/v1/jobs`)}`,
    ...(hasKey() ? ['-H "Authorization: Bearer $FOLDWISE_API_KEY"'] : []),
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify(request, null, 2))}`,
  ].join(" \\\n  ");
}

function asPython(request) {
  const literal = JSON.stringify(request, null, 4).replace(
    STRING_OR_WORD,
    (token) => PYTHON_WORDS[token] ?? token,
  );
  return `from foldwise import Client

request = ${literal}
result = Client(${JSON.stringify(serviceUrl())}).evaluate(spec=request)
print(result.metrics_frame())
`;
}

const WRITERS = { curl: asCurl, Python: asPython };

/** The text is shown as well, because browsers have a clipboard only on localhost and HTTPS. */
export function Snippets({ request }) {
  const [{ language, copied }, setShown] = useState({});
  async function copy(language) {
    const text = WRITERS[language](request);
    setShown({ language });
    await navigator.clipboard
      ?.writeText(text)
      .then(() => setShown({ language, copied: text }), console.warn);
  }
  const text = language && WRITERS[language](request);
  return html`
    <div class="actions">
      ${Object.keys(WRITERS).map((each) => html`<button type="button" onClick=${() => copy(each)}>Copy as ${each}</button>`)}
      <span class="note" role="status">${text && copied === text && "Copied"}</span>
    </div>
    ${text && html`<pre tabindex="0">${text}</pre>`}`;
}
