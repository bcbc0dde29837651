// What a finding is about: the events, bars and processes to mark.

/** Findings that rest on the wall clock, and are best seen against it. */
const ABOUT_TIME = /^(LE|ME00[2458]|SF00[45]|WF007)/;

/**
 * @typedef {import("./run.js").Bar} Bar
 *
 * @typedef {object} Focus
 * @property {import("./data.js").Finding} finding
 * @property {number[]} cited in the order of their numbers
 * @property {number} wrongStep the event of the first wrong step behind it, or -1
 * @property {Set<Bar>} bars the waits and holds at fault
 * @property {[Bar, Bar] | null} rivals two holds that should have excluded each other
 * @property {boolean} race nothing orders the rivals
 * @property {boolean} aboutTime
 * @property {Set<number>} processes
 */

/**
 * @param {import("./run.js").Run} run
 * @param {import("./data.js").Finding} finding
 * @param {number[]} cited
 */
function barsAtFault(run, finding, cited) {
    const opened = run.bars.filter((bar) => cited.includes(bar.from));
    const holds = opened.filter((bar) => bar.kind !== "wait");
    if (finding.check === "mutual-exclusion" || finding.code === "SF005") return holds;
    return finding.check === "starvation-freedom" ? opened.filter((bar) => bar.kind === "wait") : [];
}

/**
 * @param {import("./run.js").Run} run
 * @param {import("./data.js").Finding} finding
 * @returns {Focus}
 */
export function focusOn(run, finding) {
    const cited = finding.events.length || finding.at < 0 ? finding.events : [finding.at];
    const wrongStep = finding.cause < 0 ? -1 : run.summary.findings[finding.cause].at;
    const bars = barsAtFault(run, finding, cited);
    /** @type {Focus["rivals"]} */
    const rivals = finding.check === "mutual-exclusion" && bars.length === 2 ? [bars[0], bars[1]] : null;
    const events = wrongStep < 0 ? cited : [...cited, wrongStep];
    const peers = events.map((event) => run.events.peer[event]).filter((peer) => peer >= 0);
    return {
        finding,
        cited,
        wrongStep,
        bars: new Set(bars),
        rivals,
        race: rivals !== null && finding.code === "ME001",
        aboutTime: ABOUT_TIME.test(finding.code),
        processes: new Set([...events.map((event) => run.events.process[event]), ...peers]),
    };
}
