// The page's entry: the frame, and the view that the address names.

import { useAddress } from "../base/address.js";
import { forgetKey, get, hasKey, KEY_REFUSED } from "../base/api.js";
import { html, render, useEffect, useLayoutEffect, useRef, useState } from "../base/ui.js";
import { ComparePage } from "./compare.js";
import { DesignPage } from "./design.js";
import { JobPage } from "./job.js";
import { JobsPage } from "./jobs.js";
import { KeyPage } from "./key.js";
import { StartPage } from "./start.js";

function viewAt({ section, id }) {
  if (section === "datasets" && id) return ["Design a job", DesignPage];
  if (section === "jobs") return id ? ["Job", JobPage] : ["Jobs", JobsPage];
  if (section === "compare") return ["Comparison", ComparePage];
  return ["Cross-validate a table", StartPage];
}

function App() {
  const address = useAddress();
  const [title, View] = viewAt(address);
  const locked = useLock();
  const main = useRef();
  useEffect(() => {
    document.title = `${title} · foldwise`;
    if (!address.visit) return;
    main.current.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [address]);

  const ofJobs = address.section === "jobs" || address.section === "compare";
  function leave() {
    forgetKey();
    location.reload();
  }
  return html`
    <header class="top">
      <a class="brand" href="#/"><img src="web/styles/icon.svg" alt="" />foldwise</a>
      <nav>
        <a href="#/" aria-current=${!ofJobs}>New</a>
        <a href="#/jobs" aria-current=${ofJobs}>Jobs</a>
        <a href="docs">API</a>
      </nav>
      ${hasKey() && !locked && html`<button class="quiet" onClick=${leave}>Forget key</button>`}
    </header>
    <main ref=${main} tabindex="-1">
      ${locked ? html`<${KeyPage} />` : html`<${View} key=${address.visit} ...${address} />`}
    </main>`;
}

/** Locked from the moment that any call is refused for want of a key. */
function useLock() {
  const [locked, setLocked] = useState(false);
  useLayoutEffect(() => addEventListener(KEY_REFUSED, () => setLocked(true)), []);
  useEffect(() => {
    // Ask now, so that nobody uploads a file only to be turned away. Views report other failures.
    get("/v1/jobs?limit=1").catch(() => {});
  }, []);
  return locked;
}

render(html`<${App} />`, document.getElementById("app"));
