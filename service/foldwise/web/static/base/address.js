// Each view has an address after the `#`, such as `#/jobs/9b0e?fold=2`.

import { withQuery } from "./api.js";
import { useLayoutEffect, useState } from "./ui.js";

export const addressOf = (place, query) => `#${withQuery(place, query)}`;

export function go(place, query) {
  location.hash = addressOf(place, query);
}

/** Note a choice within the present view, so that a reload or a copied link keeps it. */
export function remember(query) {
  history.replaceState(null, "", addressOf(location.hash.slice(1).split("?")[0], query));
}

function readAddress(visit) {
  const [place, search] = location.hash.slice(2).split("?");
  const [section, id] = place.split("/");
  return { section, id, query: new URLSearchParams(search), visit };
}

/** `visit` counts up whenever the user goes somewhere. */
export function useAddress() {
  const [address, setAddress] = useState(() => readAddress(0));
  useLayoutEffect(() => {
    const update = () => setAddress(({ visit }) => readAddress(visit + 1));
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return address;
}
