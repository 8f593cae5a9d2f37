// A draft is what the user has entered, shaped like the request. A field says how to edit one
// place in it: `{path, label, kind, options, fallback, placeholder, hint}`. The request is made
// from the fields on show, so a setting that has been hidden is never sent.

import { parseTyped } from "../base/json.js";

export const readAt = (tree, path) => path.reduce((node, step) => node?.[step], tree);

/** A copy with `value` at `path`. If that is undefined, the place is removed. */
export function withValue(tree, [step, ...rest], value) {
  const inner = rest.length ? withValue(tree?.[step], rest, value) : value;
  if (typeof step === "number") return (tree ?? []).toSpliced(step, 1, ...(inner ? [inner] : []));
  const entries = Object.entries({ ...tree, [step]: inner });
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
}

/** What a field shows. A choice that is no longer on offer gives way to the fallback. */
export function shownIn(field, draft) {
  const entered = field.disabled ? undefined : readAt(draft, field.path);
  const offered = field.options?.map(([value]) => value);
  switch (field.kind) {
    case "flag":
      return Boolean(entered ?? field.fallback);
    case "choice":
      return offered.includes(entered) ? entered : (field.fallback ?? "");
    case "choices":
      return Array.isArray(entered) ? entered.filter((value) => offered.includes(value)) : [];
    default:
      return String(entered ?? "");
  }
}

function sentBy(field, draft) {
  const shown = shownIn(field, draft);
  if (field.kind === "flag")
    return shown === Boolean(field.fallback) ? undefined : (field.sends ?? shown);
  if (field.kind === "space") return parseSpace(shown.trim());
  if (field.kind === "value") return shown.trim() ? parseTyped(shown.trim()) : field.ifEmpty;
  return shown.length ? shown : undefined;
}

/** `0.1, 1, 10` is a list, and `0.01 to 100 log` a range. */
function parseSpace(text) {
  const [, low, high, log] = text.match(/^([^\s,]+) +to +([^\s,]+)( +log)?$/) ?? [];
  if (low) return { low: parseTyped(low), high: parseTyped(high), ...(log && { log: true }) };
  const list = parseTyped(`[${text}]`);
  return Array.isArray(list) ? list : text.split(",").map((item) => parseTyped(item.trim()));
}

/** A `local` field only steers the form. `sentAs` is for one whose place in the request varies. */
export function requestOf(fields, draft, start = {}) {
  return fields.reduce((request, field) => {
    const value = field.local ? undefined : sentBy(field, draft);
    return value === undefined ? request : withValue(request, field.sentAs ?? field.path, value);
  }, start);
}

export const pointerOf = (field) => `/${(field.sentAs ?? field.path).join("/")}`;

/** The field that an error's JSON pointer leads to: the one around it, or the first one within. */
export function fieldAtFault(fields, error) {
  const pointer = error?.errors?.[0]?.pointer;
  const holds = (outer, inner) => `${inner}/`.startsWith(`${outer}/`);
  for (let place = pointer; place; place = place.slice(0, place.lastIndexOf("/"))) {
    const field = fields.find((each) => !each.local && holds(place, pointerOf(each)));
    if (field) return field;
  }
}

/**
 * A list in the draft is edited through a choice for each item, and an empty one after them that
 * adds the next. So nothing is on show that has yet to be added, and arrow keys add only one.
 */
export const itemChoice = (list, index, member, label, options) => ({
  path: [list, index, member],
  label,
  kind: "choice",
  options,
  placeholder: "None",
  apply: (draft, _, value) => withValue(draft, [list, index], value && { [member]: value }),
});

export const itemsOf = (draft, list) => (Array.isArray(draft[list]) ? draft[list] : []);

export const named = (names, title = (name) => name) => names.map((name) => [name, title(name)]);
