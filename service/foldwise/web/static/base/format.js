// Numbers, moments and names as people read them.

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const asUsual = formatter({ minimumSignificantDigits: 4, maximumSignificantDigits: 4 });
const asFraction = formatter({ minimumFractionDigits: 3, maximumFractionDigits: 3 });
const asWhole = formatter({ maximumFractionDigits: 0 });

export const count = formatter({ maximumFractionDigits: 2 });
export const precise = formatter({
  maximumSignificantDigits: 6,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
export const percent = formatter({ style: "percent", maximumFractionDigits: 0 });
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function score(value) {
  if (value == null) return "–";
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  if (size >= 1000) return asWhole(value);
  return size === 0 || (size >= 0.01 && size < 10) ? asFraction(value) : asUsual(value);
}

export const span = (interval) => `${score(interval.low)} to ${score(interval.high)}`;

/** A clock's value, in the dataset's own time. */
export const moment = (value) =>
  String(value ?? "–")
    .replace("T", " ")
    .replace(/(\d\d:\d\d):00$/, "$1");

export const localTime = (iso) =>
  new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

const SPELLINGS = {
  adaboost: "AdaBoost",
  auc: "AUC",
  cv: "CV",
  "k fold": "k-fold",
  lgbm: "LightGBM",
  mae: "MAE",
  mape: "MAPE",
  mse: "MSE",
  nb: "naive Bayes",
  ovr: "one-vs-rest",
  pca: "PCA",
  pr: "PR",
  r2: "R²",
  rmse: "RMSE",
  roc: "ROC",
  sgd: "SGD",
  svc: "SVC",
  svr: "SVR",
  tfidf: "TF-IDF",
  xgboost: "XGBoost",
};
const SPELLED = new RegExp(`\\b(${Object.keys(SPELLINGS).join("|")})\\b`, "g");

/** One of foldwise's own names, such as `group_k_fold`, as a title. Never a user's name. */
export function titled(name) {
  const words = name.replaceAll("_", " ").replace(SPELLED, (word) => SPELLINGS[word]);
  return words[0].toUpperCase() + words.slice(1);
}

export const modelTitle = (type) => (type ? titled(type) : "Given predictions");
