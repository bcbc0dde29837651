// Each kind of failure explains itself as the page opens.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { after, test } from "node:test";
import { colourAt, factsOf, labelOf, labelsOf, ROOT, Workshop } from "./support.js";

const shop = new Workshop();
after(() => shop.close());

const race = shop.report(join(ROOT, "samples/race"), "--algorithm", "ricart-agrawala");

test("a race that never overlapped is drawn with its sections side by side", () =>
    shop.open(race, async (page) => {
        assert.equal(await page.innerText("#verdict"), "FAIL");
        assert.match(await page.innerText("h1"), /P2 and P3 could be in the critical section together/);
        assert.match(await page.innerText("#detail"), /First wrong step: P2 replied/);
        const [first, exit, second] = [
            await labelOf(page, /^1$/),
            await labelOf(page, /^2$/),
            await labelOf(page, /^3$/),
        ];
        assert.equal(first.x, second.x);
        assert.ok(exit.x > second.x && second.y > first.y);
        await labelOf(page, /^could be inside together$/);
        await labelOf(page, /^first wrong step$/);
        await labelOf(page, /^reply$/);

        await page.keyboard.press("w");
        await labelOf(page, /^missed by 5 ms$/);
        assert.ok((await labelOf(page, /^2$/)).x < (await labelOf(page, /^3$/)).x);
    }));

test("a starved request is marked to the end of the log", () =>
    shop.open(shop.report(join(ROOT, "samples/starved.csv"), "--ending", "complete"), async (page) => {
        assert.match(await page.innerText("h1"), /backup .* never entered/);
        const wait = await labelOf(page, /still unserved when the log ends/);
        assert.ok(Math.abs(wait.y - (await labelOf(page, /^backup$/)).y) < 12);
        assert.equal((await labelsOf(page)).filter(({ text }) => text.startsWith("holds orders")).length, 5);
        assert.match(await page.innerText("#charts"), /Median 1\.11 s, longest 1\.13 s; 1 request unserved/);
    }));

test("a Redis lease overrun shows where the lease ran out and who came in", () => {
    const line = (second, port, command) =>
        `${(1798797600 + second).toFixed(6)} [0 10.0.0.1:${port}] ${command
            .split(" ")
            .map((word) => `"${word}"`)
            .join(" ")}\n`;
    const log = [
        line(0, 5001, "SET lock:job a1 NX PX 1000"),
        line(1.2, 5002, "SET lock:job b1 NX PX 1000"),
        line(1.6, 5001, "DEL lock:job"),
        line(1.9, 5002, "DEL lock:job"),
    ];
    return shop.open(shop.report(shop.write("monitor.log", `OK\n${log.join("")}`)), async (page) => {
        assert.equal(await page.innerText("#verdict"), "FAIL");
        assert.equal(await page.getAttribute("#axis-clock", "aria-pressed"), "true");
        // Redis keeps a key through its last millisecond.
        await labelOf(page, /^lease ran out, 599 ms too soon$/);
        await labelOf(page, /^both inside for 400 ms$/);
        assert.match(await page.innerText("#cited"), /"SET" "lock:job" "b1"/);
    });
});

test("a renewal that names no lease runs as long as the entry's did", () => {
    const events = [
        { event: "enter", lease: 2 },
        { event: "renew" },
        { event: "use" },
        { event: "use" },
        { event: "exit" },
    ];
    const log = events.map((event, second) => ({ ...event, process: "w", time: 1798797600 + second }));
    return shop.open(shop.report(shop.write("renewed.jsonl", log)), (page) =>
        labelOf(page, /^lease ran out, 1 s too soon$/),
    );
});

test("100,000 events are held whole, with the finding's lanes first", () => {
    const options = ["--processes", 50, "--entries", 10, "--think", "300ms", "--bug", "reply-while-inside"];
    return shop.open(shop.report(shop.simulate("ricart-agrawala", ...options)), async (page) => {
        assert.match(await page.innerText("#totals"), /99,500 events · 50 processes/);
        assert.ok(await page.isHidden("#excerpt"));
        await labelOf(page, /inside/);
        const rivals = (await page.innerText("h1")).match(/P\d+/g);
        const lanes = (await labelsOf(page)).map(({ text }) => text).filter((text) => /^P\d+$/.test(text));
        assert.deepEqual(lanes.slice(0, 2).sort(), rivals.sort());
        await page.keyboard.press("0");
        await labelsOf(page);
        assert.match(await page.innerText("#notice"), /only those between|Zoom in/);
    });
});

/** Five workers take turns, and one of them overlaps the next at `fault`. */
function turns(count, fault, noise = () => "") {
    const rows = ["time,process,event,noise"];
    for (let turn = 0; turn < count; turn++) {
        rows.push(`${1798797600 + 2 * turn}.000,w${turn % 5},enter,${noise()}`);
        rows.push(`${1798797600 + 2 * turn + (turn === fault ? 3 : 1)}.000,w${turn % 5},exit,${noise()}`);
    }
    return shop.write("turns.csv", `${rows.join("\n")}\n`);
}

test("a longer run keeps the stretch around its finding, and says so", () =>
    shop.open(shop.report(turns(150000, 80000)), async (page) => {
        assert.match(await page.innerText("#excerpt"), /holds [\d,]+ of its 300,000 events, in 3 stretches/);
        await labelOf(page, /^both inside for 1 s$/);
        assert.match(await page.innerText("#event-place"), /turns\.csv:160004 · event 160,002 of 300,000/);
        assert.deepEqual([(await factsOf(page)).Holder, (await factsOf(page)).Lamport], ["w0, w1", "32001"]);
        await page.keyboard.press("0");
        await labelOf(page, /events left out$/);
    }));

test("lines that do not compress still make a page under 10 MB", () => {
    const path = shop.report(turns(15000, 9000, () => randomBytes(450).toString("base64")));
    assert.ok(statSync(path).size < 10e6);
    return shop.open(path, async (page) => {
        assert.ok(await page.isVisible("#excerpt"));
        await labelOf(page, /^both inside/);
    });
});

test("a log with no events says why it settles nothing", () =>
    shop.open(shop.report(shop.write("empty.log", "")), async (page) => {
        assert.equal(await page.innerText("#verdict"), "INCONCLUSIVE");
        assert.match(await page.innerText("#detail"), /no events/);
        for (const key of ["ArrowRight", "0", "]", "n", "+"]) await page.keyboard.press(key);
    }));

test("the worst of several runs opens first", () => {
    const run = (name, order) => order.map(([process, event]) => ({ run: name, process, event }));
    const good = run("good", [
        ["a", "enter"],
        ["a", "exit"],
        ["b", "enter"],
        ["b", "exit"],
    ]);
    const bad = run("bad", [
        ["c", "enter"],
        ["d", "enter"],
        ["c", "exit"],
        ["d", "exit"],
    ]);
    return shop.open(shop.report(shop.write("runs.jsonl", [...good, ...bad]), "--order", "line"), async (page) => {
        assert.equal(await page.inputValue("#runs"), "Run 2 of 2: fail");
        assert.ok(await page.isDisabled("#axis-clock"));
        await labelOf(page, /^both inside$/);
        await page.selectOption("#runs", { index: 1 });
        assert.equal(await page.innerText("#verdict"), "PASS");
        await labelOf(page, /^a$/);
    });
});

test("a phone shows the finding without scrolling sideways", () =>
    shop.open(
        race,
        async (page) => {
            await labelOf(page, /^could be inside together$/);
            assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
        },
        { viewport: { width: 390, height: 800 } },
    ));

test("the diagram is dark on a dark screen, and light on paper", () =>
    shop.open(
        race,
        async (page) => {
            const cornerAfter = async (name) => {
                await page.evaluate((type) => dispatchEvent(new Event(type)), name);
                return (await colourAt(page, 1, 1))[0];
            };
            assert.equal(await cornerAfter("beforeprint"), 255);
            assert.ok((await cornerAfter("afterprint")) < 50);
        },
        { colorScheme: "dark" },
    ));

test("with no script the page still gives the verdict and the lines", () =>
    shop.open(
        race,
        async (page) => {
            assert.match(await page.innerText("main:visible"), /FAIL.*could be in the critical section.*P3\.log:10/s);
        },
        { javaScriptEnabled: false },
    ));
