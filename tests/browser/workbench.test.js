// Drives the workbench in Chromium, as `serve` gives it and as the stand-alone file.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import {
  DESK,
  LAUNCH,
  NASTY,
  PHONE,
  cleanUp,
  desk,
  find,
  isAccessible,
  onMap,
  open,
  openIn,
  plainPicture,
  press,
  reaches,
  serve,
  standalone,
  until,
} from "./support.js";

after(cleanUp);

const CELL = `// Keep this comment.
Scenario(
    duration: "30h",
    rooms: [
        (name: "Cell", size: (10, 10, 10), position: (5, 5)),
        (name: "${NASTY}", size: (20, 20, 10), position: (20, 10), ventilation: Good),
    ],
    vents: [(name: "arch", from: "${NASTY}", to: "Cell", kind: Door(width: 3, height: 7))],
    creatures: [
        (name: "Ada", room: "Cell", party: "heroes", class: Fighter, hp: 8, con: 12),
        (name: "Bo", room: "Cell", party: "heroes", hp: 8, con: 12),
        (name: "Cy", room: "Cell", party: "heroes", hp: 8, con: 12),
        (name: "Orc", room: "Cell", party: "orcs", species: "orc", hp: 8),
    ],
)
`;
// Two rooms with a door between them, and a way in.
const WATABOU = JSON.stringify({
  rects: [
    { x: 0, y: 0, w: 3, h: 3 },
    { x: 3, y: 1, w: 1, h: 1 },
    { x: 4, y: 0, w: 2, h: 3 },
    { x: -1, y: 1, w: 1, h: 1 },
  ],
  doors: [
    { x: 3, y: 1, dir: { x: 1, y: 0 }, type: 5 },
    { x: -1, y: 1, dir: { x: 1, y: 0 }, type: 3 },
  ],
  notes: [],
});

/** Each starts a workbench with nothing in it. `restart` ends it and gives a new page; `save` gives the saved text. */
const ENGINES = {
  async serve(t) {
    const files = desk();
    let server = await serve(files, "--port", "0");
    t.after(() => server.stop());
    const newTab = (options) => open(t, server.address, options);
    return {
      files,
      newTab,
      async restart(page, name) {
        await Promise.all([page.close(), server.stop()]);
        server = await serve(files, name, "--port", "0");
        return newTab();
      },
      async save(page, name) {
        await press(page, "Save");
        await page.getByText(`saved · ${name}`, { exact: true }).waitFor();
        return files.read(name);
      },
    };
  },
  async standalone(t) {
    const files = desk();
    const launch = () => chromium.launchPersistentContext(files.at("profile"), { ...LAUNCH, ...DESK, offline: true });
    let context = await launch();
    t.after(() => context.close());
    const address = pathToFileURL(standalone).href;
    const newTab = (options) => (options ? open(t, address, options) : openIn(t, context, address));
    return {
      files,
      newTab,
      async restart() {
        await context.close();
        context = await launch();
        return newTab();
      },
      async save(page, name) {
        const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
        assert.equal(saved.suggestedFilename(), name);
        await saved.saveAs(files.at(name));
        return files.read(name);
      },
    };
  },
};

/** Waits until every request has been answered. */
const settled = (page) => until(page, "Workbench.current.state && !Workbench.current.waiting");
const shows = (page, text) => page.getByText(text).first().waitFor();

async function drop(page, files) {
  await settled(page);
  const entries = Object.entries(files).map(([name, contents]) => [name, [...Buffer.from(contents)]]);
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of entries) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, entries);
  const before = await page.evaluate("Workbench.current.version");
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await until(page, `Workbench.current.version !== "${before}"`);
  await settled(page);
}

async function click(page, point) {
  await settled(page);
  await page.mouse.click(...(await onMap(page, point)));
  await settled(page);
}

async function drag(page, from, to) {
  await settled(page);
  await page.mouse.move(...(await onMap(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await onMap(page, to)), { steps: 4 });
  await page.mouse.up();
  await settled(page);
}

/** Where a creature's token is, in feet. */
async function token(page, name) {
  await settled(page);
  await onMap(page, [0, 0]);
  return page.evaluate(`{ const { map } = Workbench.current.viewer;
    map.toFeet(map.targets.find(({ choice }) => choice.all?.includes("${name}")).at) }`);
}

/** Replaces what is in a field, key by key, and leaves it with Tab. */
async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await page.keyboard.type(text);
  await page.keyboard.press("Tab");
}

for (const [name, start] of Object.entries(ENGINES)) {
  async function withCell(t) {
    const engine = await start(t);
    const page = await engine.newTab();
    await drop(page, { "cell.ron": CELL });
    return { ...engine, page };
  }

  describe(name, () => {
    test("a dungeon is drawn from nothing, and saved as the command line reads it", async (t) => {
      const { newTab, save, files } = await start(t);
      const page = await newTab();
      await press(page, "Draw a room");
      await drag(page, [11, 9], [39, 31]);
      await drag(page, [40, 10], [60, 30]);
      await press(page, "Door");
      await click(page, [40, 17]);
      await click(page, [10, 22]);
      await press(page, "Folk");
      await type(page, "How many", "2");
      await click(page, [50, 20]);
      await press(page, "Fire");
      await click(page, [25, 25]);
      await press(page, "Edit");
      await click(page, [55, 13]);
      await drag(page, [60, 30], [70, 30]);
      await type(page, "Name", "Crypt");
      await type(page, "Height", "-2");
      assert.match(await page.locator(".field [role=alert]").textContent(), /-2/);
      await type(page, "Height", "2 m");
      await press(page, "Dungeon");
      await page.getByLabel("Edition").selectOption("5e");
      await settled(page);
      assert.deepEqual(
        fs.readdirSync(files.folder).filter((file) => file.endsWith(".ron")),
        [],
      );

      await save(page, "untitled.ron");
      const { rooms, vents, edition } = JSON.parse(files.run("check", "untitled.ron", "--json"));
      assert.deepEqual(
        [edition, rooms["Room 1"].volume, Math.round(rooms.Crypt.volume), rooms.Crypt.residents],
        ["5e", 6000, 3937, 2],
      );
      assert.deepEqual(
        Object.values(vents).map(({ from, to }) => [from, to].sort()),
        [
          ["Crypt", "Room 1"],
          ["Room 1", "outside"],
        ],
      );
      assert.match(files.read("untitled.ron"), /name: "campfire", kind: Campfire, room: "Room 1"/);
    });

    test("a dropped map gives the odds of a cave-in, and a picture can be traced", async (t) => {
      const page = await (await start(t)).newTab();
      await drop(page, { "my map.json": WATABOU });
      await press(page, "Folk");
      await click(page, [25, 7]);
      await press(page, "Cave-in");
      await click(
        page,
        await page.evaluate(
          `Workbench.current.viewer.trial.map.vents.find(({ name }) => name === "locked door 1").marks[0].at`,
        ),
      );
      await press(page, "Unlock and ask");
      await page
        .locator("h1")
        .getByText(/door 1 falls: it cuts off 4 Delvers, with air for.*dug out by 24h.*the dig takes/)
        .waitFor();
      await press(page, "Let it fall");
      await shows(page, /door 1 caves in/);

      await press(page, "File");
      await press(page, "New, from nothing");
      await drop(page, { "sketch.png": await plainPicture("#ff00ff") });
      await until(page, "Workbench.current.viewer.picture");
    });

    test("each question is answered on the map, and can be cancelled", async (t) => {
      const { page } = await withCell(t);
      await press(page, "Ask");
      await find(page, "Cell");
      const answers = (text) => page.locator("h1").getByText(text).waitFor();
      await press(page, "How long does the air last here?");
      await answers(/would last those who are in it now 6h\./);
      await type(page, "Rubble", "");
      await press(page, "Which collapse is worst?");
      await answers(/If arch falls.*Everyone dies/);
      await page.getByText("The odds of a choice").click();
      await page.getByLabel("Action").selectOption("Block");
      await press(page, "What if they do?");
      await answers(/Keep to the baseline.*Block: arch/);
      await press(page, "Where should shafts go?");
      await answers(/shaft/i);
      await press(page, "Back to the game");
      await answers(/Everyone lives in every trial/);

      // The whole answer for this crowd takes long enough to be cancelled.
      await drop(page, {
        "crowd.ron": `(duration: "40h", rooms: [(name: "Hall", size: (3000, 100, 10))], creatures: [(name: "Monk", count: 3000, room: "Hall", hp: 20, con: 16)])`,
      });
      await press(page, "Ask");
      await press(page, "Who lives, as things stand?");
      await shows(page, "Sharpening…");
      await press(page, "Cancel");
      await shows(page, "Stopped.");
      // The rough answer stays, and says how rough it is. The words depend on how far it had got.
      await shows(page, /(may be off by|good to within) [\d.]+ points/);
    });

    test("the players' rolls are all taken, by Tab or mouse, and outlast a restart", async (t) => {
      let { page, restart } = await withCell(t);
      await find(page, "arch");
      await press(page, "Collapse");
      await page.getByLabel("Players roll their own dice").check();
      // Four spend the air of a cube in 6 hours, and first check a turn later.
      // On the way, time also stops for their rolls to smell the orc.
      while ((await settled(page), await page.locator("output").textContent()) !== "6h 9m") await press(page, "+ hour");
      await reaches(page, "6h 9m");
      assert.equal(await page.locator("input.roll").count(), 3);
      await page.getByLabel("Ada's roll for suffocation").click();
      for (const key of ["2", "0", "Tab", "1", "Tab", "1", "9"]) await page.keyboard.press(key);
      await press(page, "+ round");
      await reaches(page, "6h 10m");
      assert.match(
        await page.getByLabel("Results").innerText(),
        /Ada rolled 20 and failed.*\nBo rolled 1 and passed.*\nCy rolled 19 and failed/,
      );
      await press(page, "Undo");
      await reaches(page, "6h 9m");
      await page.getByLabel("Bo's roll for suffocation").fill("");
      await page.getByLabel("Cy's roll for suffocation").fill("21");
      await press(page, "+ round");
      await settled(page);
      await reaches(page, "6h 9m");

      page = await restart(page, "cell.ron");
      await reaches(page, "6h 9m");
      assert.deepEqual(await page.locator("input.roll").evaluateAll((boxes) => boxes.map((box) => box.value)), [
        "20",
        "",
        "19",
      ]);
      await press(page, "+ round");
      await shows(page, /Bo left it to the page/);
      await find(page, "Cell");
      await shows(page, /7 of 8 hp.*lives \d+%/);
    });

    test("in play, tokens move, digs are timed, controls keep their places, and the past changes only when asked", async (t) => {
      const { page } = await withCell(t);
      const place = () => page.getByRole("button", { name: "+ turn" }).boundingBox();
      const before = await place();
      await page.getByRole("button", { name: "+ turn" }).focus();
      await page.keyboard.type("   ");
      await reaches(page, "30m");
      await drag(page, await token(page, "Orc"), [24, 16]);
      await find(page, "Orc");
      await page.locator(".details").getByRole("button", { name: NASTY }).waitFor();
      await type(page, "Hit points", "3");
      await press(page, "Damage");
      await press(page, "Damage");
      await shows(page, /2 of 8 hp/);
      await press(page, "Cave-in");
      await type(page, "Rubble", "10");
      await find(page, "arch");
      await press(page, "Play");
      await press(page, "Collapse");
      await press(page, "Dig");
      await press(page, "+ turn");
      await shows(page, /They dig through in/);
      assert.ok((await page.getByLabel("Dug so far").evaluate((bar) => bar.position)) > 0);
      assert.deepEqual(await place(), before);

      await press(page, "Edit");
      await find(page, "Ada");
      await shows(page, "Habits turned off");
      await type(page, "Hit points", "20");
      await shows(page, /Ada has 20 hp/);
      await press(page, "Leave it");
      assert.equal(await page.getByLabel("Hit points").inputValue(), "8");
      await type(page, "Hit points", "20");
      await press(page, "Change the past");
      await press(page, "Play");
      await shows(page, /^20 hp/);
      assert.equal(await page.locator("img").count(), 0);
    });

    test("the text is the truth, and two tabs share it", async (t) => {
      const { page, newTab, save } = await withCell(t);
      const other = await newTab();
      await press(page, "Text");
      const area = page.getByLabel("The scenario as RON");
      await area.click();
      await page.keyboard.press("ControlOrMeta+Home");
      await page.keyboard.type("oops");
      await page.locator("pre").waitFor();
      for (let key = 0; key < 4; key++) await page.keyboard.press("Backspace");
      await page.keyboard.type("// Mine.\n");
      await page.locator("pre").waitFor({ state: "hidden" });
      await until(page, `Workbench.current.state.texts["cell.ron"].startsWith("// Mine.\\n")`);
      await until(other, `Workbench.current.state?.texts["cell.ron"]?.startsWith("// Mine.\\n")`);
      await drag(other, await token(other, "Ada"), [24, 16]);
      const expected = `// Mine.\n${CELL.replace('"Ada", room: "Cell"', `"Ada", room: "${NASTY}"`)}`;
      await page.waitForFunction((text) => document.querySelector("textarea").value === text, expected);
      assert.equal(await save(page, "cell.ron"), expected);
      await press(other, "+ hour");
      await reaches(page, "1h");
    });

    test("a save that fails says so, and loses nothing", async (t) => {
      const { page, files, save, restart } = await withCell(t);
      if (name === "serve") fs.mkdirSync(files.at("cell.ron"));
      else
        await page.evaluate(() => {
          window.put = IDBObjectStore.prototype.put;
          IDBObjectStore.prototype.put = () => {
            throw new DOMException("", "QuotaExceededError");
          };
        });
      await press(page, "+ hour");
      await press(page, "Save");
      await shows(page, name === "serve" ? /nothing was saved/ : /cannot keep your work \(QuotaExceededError\)/);
      if (name === "serve") fs.rmdirSync(files.at("cell.ron"));
      else await page.evaluate(() => void (IDBObjectStore.prototype.put = window.put));
      await press(page, "+ hour");
      await reaches(page, "2h");
      assert.equal(await save(page, "cell.ron"), CELL);
      await reaches(await restart(page, "cell.ron"), "2h");
    });
  });
}

test("every tab is accessible, at both sizes and in both themes", async (t) => {
  for (const options of [DESK, { ...PHONE, colorScheme: "dark" }]) {
    const page = await (await ENGINES.serve(t)).newTab(options);
    await settled(page);
    await isAccessible(page);
    await press(page, "A cave-in");
    await find(page, "Odo");
    for (const tab of ["Edit", "Ask", "Text", "File", "Folk", "Play"]) {
      await press(page, tab);
      await settled(page);
      await page.evaluate(() => scrollTo(0, 0));
      await isAccessible(page);
    }
  }
});

test("the stand-alone file gives the binary's results on every shipped scenario", async (t) => {
  const page = await open(t, pathToFileURL(standalone).href);
  for (const name of fs.readdirSync("scenarios").filter((file) => file.endsWith(".ron"))) {
    const text = fs.readFileSync(`scenarios/${name}`, "utf8");
    const included = text.match(/include: \["(.*?)"/)?.[1];
    const files = {
      [name]: text,
      ...(included && { [included.split("/").pop()]: fs.readFileSync(`scenarios/${included}`) }),
    };
    await drop(page, files);
    // The second step of an answer has 25 trials.
    const answer = await page.evaluate(`Workbench.current.asker.cancel(),
      Workbench.current.engine.ask({ question: "odds", step: 1 }, new AbortController().signal)`);
    const native = desk();
    const odds = native.run(
      "odds",
      fs.realpathSync(`scenarios/${name}`),
      "--trials",
      "25",
      "--json",
      "--html",
      "out.html",
    );
    const { plays, words } = JSON.parse(native.read("out.html").match(/id="data">(.*?)<\/script>/s)[1]);
    assert.deepEqual([answer.odds, answer.page.plays, answer.page.words], [JSON.parse(odds), plays, words], name);
  }
});
