// JSON that keeps each number as it was written. To scikit-learn `1` is a count and `1.0` a
// fraction, and a long id must not be rounded.

const spellings = new WeakMap();

export function parseAnswer(text) {
  return JSON.parse(text, function (key, value, context) {
    if (typeof value === "number" && context.source !== String(value)) {
      if (!spellings.has(this)) spellings.set(this, new Map());
      spellings.get(this).set(key, context.source);
    }
    return value;
  });
}

/** A member of a parsed answer, as text. */
export function written(holder, key) {
  const value = holder[key];
  if (typeof value === "string") return value;
  return spellings.get(holder)?.get(String(key)) ?? JSON.stringify(value);
}

/** What a user typed: JSON if it is JSON, `.5` as 0.5, and otherwise a word. */
export function parseTyped(text) {
  const json = text.replace(/^(-?)\.(?=\d)/, (_, sign) => `${sign}0.`);
  try {
    return JSON.parse(json, (_, value, context) =>
      typeof value === "number" ? JSON.rawJSON(context.source) : value,
    );
  } catch {
    return text;
  }
}
