// Drop a file, or take the example.

import { go } from "../base/address.js";
import { fetchFile, path, upload } from "../base/api.js";
import { useAction } from "../base/loading.js";
import { html, useState } from "../base/ui.js";
import { fieldAtFault, requestOf } from "../form/draft.js";
import { Fields } from "../form/fields.js";
import { Failure } from "../show/parts.js";

const EXAMPLE = "orders.csv";
// Customers come back, so folds that ignored them would leak.
const EXAMPLE_DRAFT = {
  cv_config: { cv_type: "group_k_fold", group_column: "customer" },
  preprocessing: [{ type: "standard_scaler" }],
};

const option = (name, label, placeholder, more) => ({
  path: [name],
  label,
  kind: "text",
  placeholder,
  half: true,
  drawer: "Read options",
  ...more,
});
const READ_OPTIONS = [
  option("delimiter", "Delimiter", "Automatic"),
  option("decimal", "Decimal mark", "Automatic"),
  option("encoding", "Encoding", "Such as cp1252"),
  option("header_row", "Header row", "Automatic"),
  option("sheet", "Sheet", "Automatic"),
  option("missing_values", "Missing values", 'Such as ["", "n/a"]', { kind: "value" }),
  option("skip_rows", "Rows to skip", "Such as [2, 40]", { kind: "value" }),
  option("keep_rows", "Rows to keep", "Such as [41]", { kind: "value" }),
  option("keep_distinct", "Columns where a and A differ", 'Such as ["code"]', {
    kind: "value",
    half: false,
  }),
  option("column_types", "Column types", 'Such as {"zip": "text"}', { half: false }),
  option("date_formats", "Date formats", 'Such as {"day": "%d/%m/%Y"}', { half: false }),
];

export function StartPage() {
  const [draft, setDraft] = useState({});
  const [file, setFile] = useState(null);
  const [hovering, setHovering] = useState(false);

  // `JSON.parse` turns the numbers, which are kept as typed, into ones that a query can hold.
  const options = JSON.parse(JSON.stringify(requestOf(READ_OPTIONS, draft)));
  const read = useAction(async (chosen) => {
    setFile(chosen);
    const dataset = await upload(chosen, options);
    go(path`/datasets/${dataset.id}`, { name: chosen.name });
  });
  const example = useAction(async () => {
    const dataset = await upload(await fetchFile(`/web/examples/${EXAMPLE}`, EXAMPLE));
    go(path`/datasets/${dataset.id}`, { name: EXAMPLE, draft: JSON.stringify(EXAMPLE_DRAFT) });
  });

  function hover(event) {
    event.preventDefault();
    setHovering(event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer.files);
  }
  const take = ([chosen]) => chosen && read.start(chosen);
  function pick({ target }) {
    take(target.files);
    target.value = ""; // or the same file, once corrected, could not be picked again
  }
  const form = {
    draft,
    setDraft,
    error: read.error,
    fault: fieldAtFault(READ_OPTIONS, read.error),
  };
  return html`<div class="narrow">
    <h1>Cross-validate a table</h1>
    <p class="lead">See how it is split before anything is fitted, then get scores that you can check.</p>
    <div class=${hovering ? "drop hovering" : "drop"} onDragOver=${hover} onDragLeave=${hover} onDrop=${hover}>
      <h2 aria-live="polite">${read.busy ? `Reading ${file.name}…` : "Drop a file here"}</h2>
      <p class="note">CSV, Excel, Parquet, Arrow or JSON</p>
      <div class="actions">
        <label class="button primary">
          Choose a file <input type="file" class="unseen" onChange=${pick} />
        </label>
        <button onClick=${example.start} aria-busy=${example.busy}>Use the example</button>
      </div>
    </div>
    <${Failure} error=${example.error ?? (!form.fault && read.error)} />
    <${Fields} fields=${READ_OPTIONS} form=${form} />
    ${read.error && html`<button onClick=${() => read.start(file)}>Read ${file.name} again</button>`}
  </div>`;
}
