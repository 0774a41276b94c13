// Reads and works the dashboard in a browser's page, as its reader would.

export const whole = (count) => count.toLocaleString("en-US");
export const panel = (id) => `[data-panel="${id}"]`;

export const textsIn = (page, selector) =>
  page.$$eval(selector, (found) => found.map((each) => each.textContent));

/** Waits until every panel has its answer. */
export const settled = (page) => page.waitForSelector(".dashboard:not([aria-busy], .blank, [inert])");

export const untilText = (page, selector, text) =>
  page.waitForFunction(
    (at, wanted) => document.querySelector(at)?.textContent.includes(wanted),
    {},
    selector,
    text,
  );

export const rowsOf = (page, id) =>
  page.$$eval(`${panel(id)} tbody tr`, (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
  );

/** The headline figures, by their labels. */
export const tilesOf = (page) =>
  page.$$eval(".tile", (tiles) =>
    Object.fromEntries(tiles.map(({ children }) => [children[0].textContent, children[1].textContent])),
  );

/** A control or a row, by its label. */
export const control = (label) => `[data-key="${label}"]`;

export async function pick(page, label, value) {
  await page.select(`select${control(label)}`, value);
  await settled(page);
}

/** Gives a list that gains each script error and each breach of the Content-Security-Policy. */
export function watchFaults(page) {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on(
    "console",
    (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()),
  );
  return faults;
}
