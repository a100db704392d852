// Spectra and sonar returns, drawn with uPlot.
import { el, put } from "./dom.js";

export const COLOURS = ["#a3440a", "#0b5394", "#0d6135", "#7b2fa0", "#131b22", "#c2185b", "#00838f", "#9a7400"];

// Air takes nearly all of the sunlight here, so that a ratio of two scans is mostly noise.
const WATER_NM = [[1340, 1460], [1790, 1970]];
const CLEAR_NM = [400, 2350];

const isClear = (nm) => nm >= CLEAR_NM[0] && nm <= CLEAR_NM[1] && !WATER_NM.some(([a, b]) => nm > a && nm < b);

/** The y axis follows the clear bands. Noise elsewhere is drawn, but may run off the plot. */
export function valueRange(curves) {
  let [least, most] = [0, 0];
  for (const { wavelengths_nm, values } of curves) {
    const clear = values.filter((_, band) => !wavelengths_nm || isClear(wavelengths_nm[band]));
    for (const value of clear.length ? clear : values) {
      [least, most] = [Math.min(least, value), Math.max(most, value)];
    }
  }
  return [1.1 * least, 1.1 * most || 1];
}

function shadeWater(chart) {
  const { ctx, bbox } = chart;
  const across = (nm) => Math.min(Math.max(chart.valToPos(nm, "x", true), bbox.left), bbox.left + bbox.width);
  ctx.save();
  ctx.fillStyle = "#e3e8ee";
  for (const [a, b] of WATER_NM) ctx.fillRect(across(a), bbox.top, across(b) - across(a), bbox.height);
  ctx.restore();
}

function axis(label, size) {
  const font = `13px ${getComputedStyle(document.body).fontFamily}`;
  const values = (_, ticks) => ticks.map((tick) => Number(tick.toPrecision(6)));
  return { label, size, values, font, labelFont: font, labelSize: 20, stroke: "#131b22", grid: { stroke: "#0000001a", width: 1 } };
}

/** Returns a function that draws curves: {wavelengths_nm, values}, with any label, colour and width. */
export function plotIn(box, usualQuantity = "Reflectance") {
  let chart;
  const size = () => ({ width: box.clientWidth, height: Number(getComputedStyle(box).getPropertyValue("--height")) });
  new ResizeObserver(() => requestAnimationFrame(() => chart?.setSize(size()))).observe(box);

  return (curves, { quantity = usualQuantity, range } = {}) => {
    chart?.destroy();
    chart = null;
    put(box);
    if (!curves.length) return;
    const inNm = Boolean(curves[0].wavelengths_nm);
    const data = uPlot.join(curves.map(({ wavelengths_nm, values }) => [wavelengths_nm ?? values.map((_, band) => band + 1), values]));
    const lines = curves.map(({ colour = COLOURS[0], width = 2 }) => ({ stroke: colour, width, points: { show: false } }));
    const options = {
      ...size(),
      scales: { x: { time: false }, y: { range: range ?? valueRange(curves) } },
      axes: [axis(inNm ? "Wavelength (nm)" : "Band", 32), axis(quantity, 48)],
      series: [{}, ...lines],
      legend: { show: false },
      cursor: { y: false, points: { show: false } },
      hooks: { drawClear: inNm ? [shadeWater] : [] },
    };
    chart = new uPlot(options, data, box);
    chart.root.role = "img";
    chart.root.ariaLabel = `Plot of ${quantity.toLowerCase()} by ${inNm ? "wavelength" : "band"}`;
    const water = inNm && data[0].at(-1) > WATER_NM[0][0] && el("li.water", el("i"), "Water bands");
    box.append(el("ul.legend", curves.filter((curve) => curve.label).map(legendEntry), water));
  };
}

function legendEntry({ label, colour = COLOURS[0] }) {
  const line = el("i");
  line.style.color = colour;
  return el("li", line, label);
}
