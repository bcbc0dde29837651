// Prints what a page costs the browser's main thread to redraw: node frames.js [PAGE.html...]
// With no page, it makes one of 100,000 events and 50 processes.
import { resolve } from "node:path";
import { Workshop } from "./support.js";

const FRAMES = 40;

const pan = (frame) => new WheelEvent("wheel", { deltaX: frame % 2 ? 9 : -8, cancelable: true });
const step = () => new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true });

async function measure(page) {
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable");
    const busy = async () =>
        1000 * (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value;
    const time = async (name, makeEvent) => {
        const before = await busy();
        await page.evaluate(`(async () => {
            for (let frame = 0; frame < ${FRAMES}; frame++) {
                document.getElementById("diagram").dispatchEvent((${makeEvent})(frame));
                await new Promise(requestAnimationFrame);
            }
        })()`);
        console.log(`  ${name.padEnd(28)} ${(((await busy()) - before) / FRAMES).toFixed(1)} ms a frame`);
    };
    await time("pan, as opened", pan);
    if (await page.isVisible("#lock-filter")) await page.fill("#lock-filter", "");
    await page.click("#lanes-process");
    await time("step", step);
    await page.keyboard.press("0");
    await time("pan, whole run", pan);
    for (let zoom = 1; zoom <= 3; zoom++) {
        for (let press = 0; press < 3; press++) await page.keyboard.press("+");
        await time(`pan, 1/${4 ** zoom} of the run`, pan);
    }
}

const shop = new Workshop();
const paths = process.argv.slice(2).map((path) => resolve(path));
if (!paths.length) {
    const options = ["--processes", 50, "--entries", 10, "--think", "300ms", "--bug", "reply-while-inside"];
    paths.push(shop.report(shop.simulate("ricart-agrawala", ...options), "--algorithm", "ricart-agrawala"));
}
for (const path of paths) {
    console.log(path);
    await shop.open(path, measure);
}
await shop.close();
