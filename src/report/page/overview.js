// A strip for the whole run: its entries, its findings, the parts that the page holds, and the part in view.
import { typedPart } from "./dom.js";
import { Pen, polyline } from "./pen.js";

const OVERVIEW_HEIGHT = 44;

/**
 * How far through the whole run the event is, from 0 to 1.
 * @param {import("./run.js").Run} run
 * @param {number} event
 */
function shareOfRun(run, event) {
    const { from, to } = run.summary.overview;
    return ((run.timed ? run.times[event] : run.events.position[event]) - from) / (to - from || 1);
}

/**
 * @param {import("./state.js").State} state
 * @param {number} share
 */
export function eventNearShare({ run, scene }, share) {
    const distance = (/** @type {number} */ event) => Math.abs(shareOfRun(run, event) - share);
    return scene.shown.reduce((best, event) => (distance(event) < distance(best) ? event : best), scene.shown[0] ?? 0);
}

/** @param {import("./state.js").State} state */
function sharesInView({ run, scene, range }) {
    const first = scene.place.findIndex((place) => place >= range.from);
    const last = scene.place.findLastIndex((place) => place <= range.to);
    return [first < 0 ? 1 : shareOfRun(run, first), last < 0 ? 0 : shareOfRun(run, last)].sort((a, b) => a - b);
}

/**
 * @param {import("./state.js").State} state
 * @param {number} width
 * @param {number} scale
 */
export function drawOverview(state, width, scale) {
    const canvas = typedPart("overview", HTMLCanvasElement);
    if (canvas.hidden) return;
    const { run } = state;
    const pen = new Pen(canvas, width, OVERVIEW_HEIGHT, scale);
    const between = (/** @type {number} */ from, /** @type {number} */ to) => ({
        left: 3 + from * (width - 6),
        top: 2,
        width: Math.max((to - from) * (width - 6), 2),
        height: OVERVIEW_HEIGHT - 4,
    });
    if (!run.whole) pen.hatch(between(0, 1), "rule");
    for (const [first, last] of run.timeline.stretches)
        pen.fill(between(shareOfRun(run, first), shareOfRun(run, last)), run.whole ? "stripe" : "past");

    const { entries } = run.summary.overview;
    const busiest = Math.max(...entries, 1);
    entries.forEach((count, slice) => {
        const height = (count / busiest) * (OVERVIEW_HEIGHT - 20);
        const rect = between(slice / entries.length, (slice + 0.8) / entries.length);
        pen.fill({ ...rect, top: OVERVIEW_HEIGHT - 2 - height, height }, "arrow");
    });
    const [from, to] = sharesInView(state);
    pen.outline(between(from, to), "ink", 2);
    for (const { at, severity } of run.summary.findings) {
        if (at < 0 || severity === "note") continue;
        const x = between(shareOfRun(run, at), 0).left;
        pen.shape((path) => polyline(path, [x - 5, 3, x + 5, 3, x, 13]), "fail");
    }
    const title = "Entries over the whole run";
    pen.text(title, from < 0.3 ? width - 10 : 10, 10, {
        size: 11,
        colour: "quiet",
        halo: true,
        align: from < 0.3 ? "right" : "left",
    });
}
