import { go } from "../base/address.js";
import { path, post } from "../base/api.js";
import { useAction } from "../base/loading.js";
import { useEffect, useState } from "../base/ui.js";

const focusFault = () => document.querySelector("[aria-invalid=true]")?.focus();

/**
 * Submit the request and go to its job. That waits for the preview, because the plan's task decides
 * which models are on offer. Any edit calls off the wait, and clears the error.
 */
export function useRun(request, draft, preview) {
  const [asked, setAsked] = useState(null);
  const [sent, setSent] = useState(null);
  const job = useAction(async () => go(path`/jobs/${(await post("/v1/jobs", request)).id}`));
  const waiting = asked === draft;

  useEffect(() => {
    if (!waiting || preview.pending) return;
    setAsked(null);
    setSent(draft);
    if (preview.error?.status === 422) focusFault();
    else job.start();
  }, [waiting, preview.pending]);
  useEffect(focusFault, [job.error]);

  return {
    ask: () => job.busy || setAsked(draft),
    busy: waiting || job.busy,
    error: sent === draft ? job.error : undefined,
  };
}
