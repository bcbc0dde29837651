// Selecting, stepping, zooming, filtering and searching.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { colourAt, factsOf, labelOf, labelsOf, ROOT, Workshop } from "./support.js";

const shop = new Workshop();
after(() => shop.close());

const race = shop.report(join(ROOT, "samples/race"), "--algorithm", "ricart-agrawala");

/** A point of the canvas, in the window. */
async function pointAt(page, { x, y }) {
    const box = await page.locator("#diagram").boundingBox();
    return [box.x + x, box.y + y];
}

for (const algorithm of ["lamport", "raymond"]) {
    test(`stepping through ${algorithm} agrees with replay`, () => {
        const log = shop.simulate(algorithm, "--entries", 2);
        const rows = JSON.parse(shop.locktrace("replay", log, "--output", "json"));
        return shop.open(shop.report(log), async (page) => {
            const names = (text) => (text ?? "").match(/P\d+/g) ?? [];
            const counts = (text) => text.match(/(?<![P\d])\d+/g);
            await page.keyboard.press("[");
            for (const row of rows) {
                const facts = await factsOf(page);
                assert.ok((await page.textContent("#event-place")).startsWith(`${row.line} `));
                assert.equal(facts.Lamport, String(row.lamport));
                assert.deepEqual(counts(facts.Vector), counts(row.vector));
                assert.deepEqual(
                    [facts.Holder, facts.Waiting, facts["Its queue"], facts.Token].map(names),
                    [row.holder, row.waiting, row.queue, row.token].map(names),
                );
                await page.keyboard.press("ArrowRight");
            }
        });
    });
}

test("a click selects an event, and shades its past and its future but not what is concurrent", () =>
    shop.open(race, async (page) => {
        const [step, p1, p3] = [await labelOf(page, /^!$/), await labelOf(page, /^P1$/), await labelOf(page, /^P3$/)];
        const p2 = await labelOf(page, /^P2$/);
        await page.mouse.click(...(await pointAt(page, { x: step.x, y: p2.y })));
        assert.equal(await page.innerText("#event-name"), "P2: send reply to P3");
        assert.match(await page.innerText("#event-text"), /03\.109Z process=P2 event=send message=reply/);
        await labelsOf(page);
        const shadeAt = async (x, y) => {
            const [red, green, blue] = await colourAt(page, x, y);
            return green <= red + 5 ? "neither" : blue > green ? "past" : "future";
        };
        assert.deepEqual(
            [await shadeAt(100, p1.y + 30), await shadeAt(1230, p1.y + 30), await shadeAt(1230, p3.y + 30)],
            ["past", "neither", "future"],
        );
    }));

test("findings link to their events", () =>
    shop.open(race, async (page) => {
        await page.click("#cited >> text=P2.log:11");
        assert.equal(await page.innerText("#event-name"), "P2: exit");
        await page.click("#checks >> text=P2 replied to P3");
        assert.match(await page.innerText("h1"), /^P2 replied to P3/);
        assert.match(await page.innerText("#event-place"), /^P2\.log:7 /);
        await page.keyboard.press("p");
        assert.match(await page.innerText("#finding-name"), /ME001/);
    }));

test("zooming spreads events, and dragging moves them", () =>
    shop.open(race, async (page) => {
        const width = async () => (await labelOf(page, /^!$/)).x - (await labelOf(page, /^defer$/)).x;
        const [start, before] = [await labelOf(page, /^!$/), await width()];
        await page.mouse.move(...(await pointAt(page, start)));
        await page.keyboard.down("Control");
        await page.mouse.wheel(0, -100);
        await page.keyboard.up("Control");
        assert.ok((await width()) > 1.3 * before);
        assert.ok(Math.abs((await labelOf(page, /^!$/)).x - start.x) < 1);
        await page.mouse.down();
        await page.mouse.move(...(await pointAt(page, { x: start.x - 200, y: start.y })));
        await page.mouse.up();
        assert.ok(Math.abs((await labelOf(page, /^!$/)).x - (start.x - 200)) < 2);
    }));

test("search steps through the matching lines", () =>
    shop.open(race, async (page) => {
        await page.keyboard.press("/");
        await page.keyboard.type("DEFER");
        assert.equal(await page.innerText("#matches"), "2 matches");
        await page.keyboard.press("Enter");
        await page.keyboard.press("Enter");
        assert.equal(await page.innerText("#matches"), "2 of 2 matches");
        assert.equal(await page.innerText("#event-name"), "P1: defer P3");
    }));

test("many locks get a lane each, and filters narrow the lanes", () => {
    const events = ["(7, 0)", "stock", "stock-eu"].flatMap((lock, i) =>
        ["enter", "exit"].map((event, j) => ({ time: 1798797600 + 2 * i + j, process: `web${i % 2}`, event, lock })),
    );
    return shop.open(shop.report(shop.write("locks.jsonl", events)), async (page) => {
        const lanes = async () => (await labelsOf(page)).filter(({ x, y }) => x < 20 && y > 30).map(({ text }) => text);
        assert.deepEqual(await lanes(), ["(7, 0)", "stock", "stock-eu"]);
        await page.fill("#lock-filter", "(7, 0), stock");
        assert.deepEqual(await lanes(), ["(7, 0)", "stock"]);
        await labelOf(page, /^web1 holds/);
        await page.fill("#lock-filter", "sto");
        assert.deepEqual(await lanes(), ["stock", "stock-eu"]);
        await page.fill("#lock-filter", "stock");
        await page.click("#lanes-process");
        assert.deepEqual(await lanes(), ["web1"]);
        await page.fill("#process-filter", "web0");
        assert.deepEqual(await lanes(), []);
        assert.equal(await page.innerText("#notice"), "No event passes the filters.");
    });
});
