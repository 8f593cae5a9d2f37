// A plan's picture: a band for each fold, along the rows.

import { count, moment } from "../base/format.js";
import { html } from "../base/ui.js";
import { axis, Canvas, colour, Legend, swatch } from "./canvas.js";

// From the top of a band down. The colours differ in lightness as well as in hue.
const ROLES = {
  train: "Train",
  unused: "Not used",
  test: "Test",
  gap: "Gap",
  validation_holdout: "Validation holdout",
  test_holdout: "Test holdout",
};
const AXIS_TITLES = { dataset: "Rows, in the dataset's order", group: "Rows, sorted by group" };
const AXIS_PIXELS = 52;
const THINNEST_PIXELS = 2;
const DAY_MILLISECONDS = 86_400_000;

export function Bands({ picture, withInner, chosen }) {
  const lanes = lanesOf(picture, withInner);
  const roles = Object.keys(ROLES).filter((role) => lanes.some(({ band }) => band.counts[role]));
  const describe = () => ({
    scales: { x: rowAxis(picture), y: laneAxis(lanes, chosen) },
    plugins: [{ id: "bands", afterDraw: (chart) => paintLanes(chart, lanes) }],
  });
  return html`
    <${Legend} entries=${roles.map((role) => [swatch(role), ROLES[role]])} />
    <${Canvas}
      label="The rows of each fold. The table below has the same facts."
      height=${AXIS_PIXELS + lanes.length * (lanes.length > 12 ? 22 : 36)}
      describe=${describe}
      inputs=${[picture, withInner, chosen]}
    />
    ${
      lanes.some(({ band }) => isMixed(band)) &&
      html`<p class="note">Rows alternate too finely to draw, so each stretch is filled in proportion.</p>`
    }`;
}

const isMixed = ({ edges, counts }) =>
  counts.test.some((rows, index) => rows > 0 && rows < edges[index + 1] - edges[index]);

function lanesOf(picture, withInner) {
  const thin = (name, bands) =>
    withInner ? bands.map((band) => ({ name: `${name}${band.fold}`, band, inner: true })) : [];
  const outer = picture.folds.flatMap((band) => [
    { name: `Fold ${band.fold}`, band },
    ...thin(`${band.fold}.`, band.inner_splits),
  ]);
  return [...outer, ...thin("Final ", picture.final_splits)];
}

function rowAxis({ rows, order, ticks }) {
  const shared = { min: 0, max: rows, grid: { drawOnChartArea: false, tickLength: 6 } };
  const spacing = { align: "inner", maxRotation: 0, autoSkipPadding: 16, maxTicksLimit: 7 };
  if (!ticks.length) {
    return axis(AXIS_TITLES[order], {
      ...shared,
      ticks: { ...spacing, includeBounds: false, precision: 0, callback: count },
    });
  }
  const lasts = new Date(ticks.at(-1).moment) - new Date(ticks[0].moment);
  const daysSuffice =
    typeof ticks[0].moment === "string" && lasts > ticks.length * DAY_MILLISECONDS;
  const labels = ticks.map((tick) =>
    daysSuffice ? tick.moment.slice(0, 10) : moment(tick.moment),
  );
  return axis("Rows, in time order", {
    ...shared,
    afterBuildTicks: (scale) => (scale.ticks = ticks.map((tick) => ({ value: tick.position }))),
    ticks: { ...spacing, callback: (_, index) => labels[index] },
  });
}

function laneAxis(lanes, chosen) {
  const isChosen = (lane) => lane && !lane.inner && lane.band.fold === chosen;
  return {
    type: "category",
    labels: lanes.map((lane) => lane.name),
    offset: true,
    grid: { display: false },
    border: { display: false },
    ticks: {
      autoSkip: false,
      color: ({ index }) => colour(lanes[index]?.inner ? "muted" : "ink"),
      font: ({ index }) => ({ weight: isChosen(lanes[index]) ? "bold" : "normal" }),
    },
  };
}

function paintLanes({ ctx, scales, chartArea }, lanes) {
  const fills = Object.keys(ROLES).map((role) => [role, colour(role)]);
  const pitch = chartArea.height / lanes.length;
  ctx.save();
  lanes.forEach(({ band, inner }, index) => {
    const height = Math.round(pitch * (inner ? 0.45 : 0.72));
    const top = Math.round(scales.y.getPixelForValue(index) - height / 2);
    for (const stretch of stretchesOf(band, scales.x)) {
      let y = top;
      for (const [role, fill] of fills) {
        const share = (band.counts[role]?.[stretch.index] ?? 0) / stretch.rows;
        ctx.fillStyle = fill;
        ctx.fillRect(stretch.left, y, stretch.width, share * height);
        y += share * height;
      }
    }
  });
  ctx.restore();
}

/** A gap or test window narrower than a pixel is widened, and comes last so that it stays seen. */
function stretchesOf({ edges, counts }, scale) {
  const pixels = edges.map((edge) => Math.round(scale.getPixelForValue(edge)));
  const stretches = edges.slice(1).map((edge, index) => {
    const rows = edge - edges[index];
    const [left, right] = [pixels[index], pixels[index + 1]];
    const isGap = counts.gap?.[index] === rows;
    const widened = (isGap || counts.test?.[index] === rows) && right - left < THINNEST_PIXELS;
    if (!widened) return { index, rows, left, width: right - left, widened };
    return {
      index,
      rows,
      left: isGap ? right - THINNEST_PIXELS : left,
      width: THINNEST_PIXELS,
      widened,
    };
  });
  return stretches.sort((a, b) => a.widened - b.widened);
}
