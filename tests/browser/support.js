// What the browser tests and benchmarks share. BLACKDAMP, BLACKDAMP_PAGE and CHROMIUM name the programs to use.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const binary = path.resolve(process.env.BLACKDAMP ?? "target/debug/blackdamp");
export const standalone = path.resolve(process.env.BLACKDAMP_PAGE ?? "target/blackdamp.html");
const onPath = (name) =>
  process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find(fs.existsSync);
export const LAUNCH = {
  executablePath: process.env.CHROMIUM ?? onPath("chromium"),
  args: ["--disable-background-networking"],
};
export const browser = await chromium.launch(LAUNCH);

const root = fs.mkdtempSync(path.join(os.tmpdir(), "blackdamp-"));
export async function cleanUp() {
  await browser.close();
  fs.rmSync(root, { recursive: true });
}

const PATIENCE_MS = Number(process.env.BLACKDAMP_PATIENCE_MS ?? 60_000);
export const DESK = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };
export const NASTY = "</script><img src=x>";

/** A folder of its own with some files in it, where commands can be run. */
export function desk(files = {}) {
  const folder = fs.mkdtempSync(path.join(root, "desk-"));
  const at = (name) => path.join(folder, name);
  for (const [name, contents] of Object.entries(files)) fs.writeFileSync(at(name), contents);
  const run = (...words) => execFileSync(binary, words, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
  return {
    folder,
    at,
    run,
    read: (name) => fs.readFileSync(at(name), "utf8"),
    write: (name, contents) => fs.writeFileSync(at(name), contents),
    report(...words) {
      run(...words, "--html", "out.html");
      return pathToFileURL(at("out.html")).href;
    },
  };
}

/** Starts `serve` in a desk's folder. */
export async function serve({ folder }, ...words) {
  const server = spawn(binary, ["serve", ...words], { cwd: folder });
  const [greeting] = await once(server.stdout, "data", { signal: AbortSignal.timeout(20_000) });
  const stop = async () =>
    server.kill() && server.exitCode === null && server.signalCode === null && once(server, "exit");
  return { address: String(greeting).match(/http:\S+/)[0], stop };
}

/** A script that gives the viewer of a report or of the workbench. */
export const VIEWER = `(typeof viewer === "undefined" ? Workbench.current.viewer : viewer)`;

/** Notes each text that is painted on a canvas, with its size. */
function watchCanvasText() {
  const { fillText } = CanvasRenderingContext2D.prototype;
  window.painted = new Map();
  CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
    const { a, b } = this.getTransform();
    const size = (parseFloat(this.font.match(/[\d.]+px/)[0]) * Math.hypot(a, b)) / devicePixelRatio;
    window.painted.set(text, Math.min(size, window.painted.get(text) ?? size));
    fillText.call(this, text, ...rest);
  };
}

/** Opens a page, and fails the test on any uncaught error or any request to somewhere else. */
export async function openIn(t, context, url) {
  const [page, faults] = [await context.newPage(), []];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on(
    "request",
    (request) => request.url().startsWith(url) || request.url().startsWith("blob:") || faults.push(request.url()),
  );
  await page.addInitScript(watchCanvasText);
  await page.goto(url);
  t.after(() => assert.deepEqual(faults, []));
  return page;
}

export async function open(t, url, options = DESK) {
  const context = await browser.newContext(options);
  t.after(() => context.close());
  return openIn(t, context, url);
}

/** Waits until a script is true. The pages' policy forbids the `eval` that Playwright would use for that. */
export async function until(page, script) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await page.evaluate(`Boolean(${script})`))) {
    assert.ok(Date.now() < deadline, script);
    await page.waitForTimeout(10);
  }
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const reaches = (page, time) => page.locator("output").getByText(time, { exact: true }).waitFor();
export const painted = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

export async function find(page, name) {
  await page.getByLabel("Find a room").fill(name);
  await page.keyboard.press("Enter");
}

/** Where a point of the map, in feet, is in the window. */
export async function onMap(page, point) {
  await painted(page);
  const box = await page.locator(".surface").boundingBox();
  const [x, y] = await page.evaluate(`toScreen(${VIEWER}.map.view, ${JSON.stringify(point)})`);
  return [box.x + x, box.y + y];
}

/** The mean red, green and blue of the map around a point in feet. */
export async function colourAt(page, point) {
  await painted(page);
  const pixels = await page.evaluate(`[...viewer.map.pen.getImageData(
    ...toScreen(viewer.map.view, ${JSON.stringify(point)}).map((at) => at * devicePixelRatio - 6), 12, 12).data]`);
  return [0, 1, 2].map((part) => pixels.filter((_, at) => at % 4 === part).reduce((a, b) => a + b) / 144);
}

/** It passes axe's checks for WCAG AA, is no wider than the window, and has no text under 11 px, on the map or off it. */
export async function isAccessible(page) {
  await painted(page);
  await page.evaluate(axe.source);
  const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  const { violations } = await page.evaluate((runOnly) => window.axe.run({ runOnly }), tags);
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
    [],
  );
  const small = await page.evaluate(() => {
    const withText = [...document.body.querySelectorAll(":not(script, noscript)")].filter((element) =>
      [...element.childNodes].some((node) => node instanceof Text && node.data.trim()),
    );
    const sizes = withText.map((element) => [
      element.textContent,
      parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.()?.a ?? 1),
    ]);
    return [...sizes, ...window.painted].filter(([, size]) => size < 10.99);
  });
  assert.deepEqual(small, []);
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= page.viewportSize().width);
}

/** A picture in one colour, 200 by 100 pixels. */
export async function plainPicture(colour) {
  const page = await browser.newPage({ viewport: { width: 200, height: 100 } });
  await page.setContent(`<body style="background: ${colour}">`);
  const picture = await page.screenshot();
  await page.close();
  return picture;
}
