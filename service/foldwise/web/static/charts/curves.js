// ROC, precision-recall and calibration curves.

import { score } from "../base/format.js";
import { html } from "../base/ui.js";
import { axis, Canvas, colour, guide, Legend, pairs } from "./canvas.js";

// Each class has a dash of its own, so that colour is never the only difference.
const DASHES = [[], [8, 4], [2, 3], [10, 3, 2, 3], [4, 4], [14, 4]];

const CURVE_KINDS = {
  roc: { title: "ROC", x: "False positive rate", y: "True positive rate" },
  precision_recall: { title: "Precision-recall", x: "Recall", y: "Precision" },
  calibration: { title: "Calibration", x: "Predicted probability", y: "Observed share" },
};

export function Curves({ curves }) {
  const kinds = Object.keys(CURVE_KINDS).filter((kind) => curves[0]?.[kind]);
  return kinds.map((kind) => html`<${Curve} key=${kind} kind=${kind} curves=${curves} />`);
}

function Curve({ kind, curves }) {
  const { title, x, y } = CURVE_KINDS[kind];
  const describe = () => ({
    datasets: [
      ...curves.map((curve, index) => lineOf(curve, kind, index)),
      ...guidesOf(curves, kind),
    ],
    scales: { x: axis(x, { min: 0, max: 1 }), y: axis(y, { min: 0, max: 1 }) },
    tip: (point, line) => [line.label, `${x} ${score(point.x)}`, `${y} ${score(point.y)}`],
  });
  const entries = curves.map(({ label }, index) => [strokeOf(index), label]);
  return html`<figure>
    <figcaption>${title}</figcaption>
    <${Canvas} label="${y} against ${x}" height=${260} describe=${describe} inputs=${[curves]} />
    <${Legend} entries=${entries} />
  </figure>`;
}

const strokeOf = (index) =>
  html`<svg class="stroke" stroke=${colour(`class-${index}`)} stroke-dasharray=${DASHES[index].join(" ")}>
    <path d="M0 1H28" />
  </svg>`;

function lineOf(curve, kind, index) {
  const points = pairs(curve[kind]);
  // Precision holds from the recall before, so that the area under the steps is average precision.
  const inSteps = kind === "precision_recall";
  return {
    label: curve.label,
    data: inSteps ? [{ ...points[0], x: 0 }, ...points] : points,
    showLine: true,
    stepped: inSteps && "after",
    borderColor: colour(`class-${index}`),
    backgroundColor: colour(`class-${index}`),
    borderDash: DASHES[index],
    borderWidth: 2,
    pointRadius: kind === "calibration" ? 3 : 0,
    clip: false,
  };
}

/** What chance would give, or for calibration, perfection. */
function guidesOf(curves, kind) {
  if (kind !== "precision_recall") return [guide([0, 0], [1, 1])];
  return curves.length === 1 ? [guide([0, curves[0].share], [1, curves[0].share])] : [];
}
