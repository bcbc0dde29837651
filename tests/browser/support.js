// Writes pages with the binary that $LOCKTRACE names, and opens them in the Chromium on PATH, or at $CHROMIUM.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const AXIS_HEIGHT = 28;
const BINARY = resolve(process.env.LOCKTRACE ?? join(ROOT, "build/locktrace"));

function findChromium() {
    const folders = process.env.PATH.split(delimiter);
    const found = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
    assert.ok(found, "install chromium, or set CHROMIUM");
    return found;
}

/** Runs in the page: keeps what the diagram last wrote, and where, and notes any breach of the page's policy. */
function watchCanvas() {
    const { fillText, setTransform } = CanvasRenderingContext2D.prototype;
    Object.assign(CanvasRenderingContext2D.prototype, {
        setTransform(...matrix) {
            this.canvas.labels = [];
            setTransform.apply(this, matrix);
        },
        fillText(text, x, y) {
            this.canvas.labels.push({ text, x, y });
            fillText.call(this, text, x, y);
        },
    });
    addEventListener("securitypolicyviolation", ({ violatedDirective }) => console.error(violatedDirective));
}

export class Workshop {
    folder = mkdtempSync(join(tmpdir(), "locktrace-page-"));
    #pages = 0;
    #browser;

    /** Returns its standard output. */
    locktrace(...words) {
        return execFileSync(BINARY, words.map(String), { cwd: this.folder, encoding: "utf8", maxBuffer: 1 << 30 });
    }

    /** Writes text, or a list of events as JSON Lines, and returns the name. */
    write(name, content) {
        const text = Array.isArray(content) ? content.map((event) => `${JSON.stringify(event)}\n`).join("") : content;
        mkdirSync(dirname(join(this.folder, name)), { recursive: true });
        writeFileSync(join(this.folder, name), text);
        return name;
    }

    simulate(algorithm, ...options) {
        return this.write(`${algorithm}.jsonl`, this.locktrace("simulate", "--algorithm", algorithm, ...options));
    }

    /** Returns the page's path. */
    report(...words) {
        const path = join(this.folder, `page-${++this.#pages}.html`);
        this.locktrace("report", ...words, "-o", path);
        return path;
    }

    /** Gives the page to `use`, then checks that it logged nothing and asked for nothing. */
    async open(path, use, options = {}) {
        this.#browser ??= await chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] });
        const page = await this.#browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
        const address = pathToFileURL(path).href;
        const faults = [];
        page.on("console", (message) => faults.push(message.text()));
        page.on("pageerror", (error) => faults.push(error.stack));
        page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
        page.on("request", (request) => request.url() === address || faults.push(request.url()));
        try {
            await page.addInitScript(watchCanvas);
            await page.goto(address);
            await page.locator("main:visible").waitFor();
            if (options.javaScriptEnabled !== false) await page.locator("#fallback").waitFor({ state: "detached" });
            await use(page);
        } finally {
            await page.close();
            assert.deepEqual(faults, []);
        }
    }

    async close() {
        await this.#browser?.close();
        rmSync(this.folder, { recursive: true });
    }
}

/** What the diagram has written, once it has caught up: [{text, x, y}]. */
export function labelsOf(page) {
    return page.evaluate(async () => {
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        return document.getElementById("diagram").labels;
    });
}

/** The first label below the axis that matches, which must be there and inside the window. */
export async function labelOf(page, pattern) {
    const labels = await labelsOf(page);
    const found = labels.find(({ text, y }) => y > AXIS_HEIGHT && pattern.test(text));
    assert.ok(found, `${pattern} is not among: ${labels.map(({ text }) => text).join(" | ")}`);
    const box = await page.locator("#diagram").boundingBox();
    const window = page.viewportSize();
    assert.ok(
        found.x > 0 && found.x < box.width && found.y > 0 && found.y < box.height,
        `${pattern} is off the canvas`,
    );
    assert.ok(box.y + found.y < window.height, `${pattern} is below the window`);
    return found;
}

/** The diagram's colour at a point: [red, green, blue]. It is read from a copy, since a browser warns of many reads. */
export function colourAt(page, x, y) {
    return page.evaluate(
        (point) => {
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(document.getElementById("diagram"), -point.x, -point.y);
            return [...copy.getImageData(0, 0, 1, 1).data];
        },
        { x, y },
    );
}

/** The inspector's table, by heading. */
export function factsOf(page) {
    return page.$$eval("#facts dt", (terms) =>
        Object.fromEntries(terms.map((term) => [term.textContent, term.nextSibling.textContent])),
    );
}
