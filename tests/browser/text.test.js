// A log's text is never markup or script.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { labelsOf, Workshop } from "./support.js";

const shop = new Workshop();
after(() => shop.close());

const MARKUP = `</script></title></pre><!--<b id=planted>"'&amp;<script>alert(1)</script><img src=x.png>`;
const FILE = "<b id=planted>&lt;.jsonl";

const events = [
    ["a", "enter"],
    ["b", "enter"],
    ["a", "exit"],
    ["b", "exit"],
].map(([name, event], second) => ({
    time: 1798797600 + 10 * second,
    process: `${name}${MARKUP}`,
    lock: `${MARKUP}\u202e`,
    event,
}));
events.push({ process: "__proto__", event: "send", message: MARKUP, peer: "constructor" });
const path = shop.report(shop.write(FILE, events));

test("names, lines and file names stay text", () =>
    shop.open(path, async (page) => {
        assert.equal(await page.title(), `${FILE} · locktrace`);
        assert.ok((await page.innerText("h1")).includes(`a${MARKUP}`));
        assert.ok((await page.innerText("h1")).includes("\\u202e"));
        assert.ok((await page.textContent("#event-text")).includes("<script>alert(1)</script>"));
        for (const key of ["[", "ArrowRight", "]", "l", "0", "n"]) await page.keyboard.press(key);
        await page.click("#lanes-lock");
        await labelsOf(page);
        assert.equal(await page.locator("#planted, img").count(), 0);
        assert.equal(await page.locator("script").count(), 2);
    }));

test("so they do with no script", () =>
    shop.open(
        path,
        async (page) => {
            assert.ok((await page.innerText("#fallback")).includes(MARKUP));
            assert.equal(await page.locator("#planted, img").count(), 0);
        },
        { javaScriptEnabled: false },
    ));

test("the policy stops a script that is not the page's own", async () => {
    const altered = readFileSync(path, "utf8").replace("</body>", "<script>window.ran = true</script></body>");
    let ran = "not asked";
    const opened = shop.open(join(shop.folder, shop.write("altered.html", altered)), async (page) => {
        ran = await page.evaluate(() => window.ran);
    });
    await assert.rejects(opened, /script-src/);
    assert.equal(ran, undefined);
});
