// node duckdb-child.js FILE SQL: loads a file into DuckDB on two threads, and answers the questions of `tallykv report`.
import { DuckDBInstance } from "@duckdb/node-api";

const [path, sql] = process.argv.slice(2);
const instance = await DuckDBInstance.create(":memory:", {
  threads: "2",
  autoinstall_known_extensions: "false",
});
const connection = await instance.connect();
const ask = async (question) => (await connection.runAndReadAll(question)).getRowsJS();

await connection.run(`CREATE TABLE events AS ${sql}`, [path]);
await connection.run(`
  CREATE TABLE visits AS SELECT DISTINCT "user", time::DATE AS day FROM events WHERE "user" IS NOT NULL;
  CREATE TABLE firsts AS SELECT "user", min(day) AS first FROM visits GROUP BY ALL`);

const hasDetails = sql.includes("price");
const sum = hasDetails ? ", round(100 * sum(price))" : "";
const answers = {
  events: await ask("SELECT count(*) FROM events"),
  users: await ask("SELECT count(*) FROM firsts"),
  online: await ask(
    `SELECT count(DISTINCT "user") FROM events WHERE time >= (SELECT max(time) FROM events) - INTERVAL 30 MINUTE`,
  ),
  top: await ask(
    "SELECT count(*) AS n FROM events WHERE item IS NOT NULL GROUP BY item ORDER BY n DESC, item DESC LIMIT 10",
  ),
  byEvent: await ask(
    `SELECT count(*) AS n, count(DISTINCT "user")${sum} FROM events WHERE event IS NOT NULL GROUP BY event ORDER BY n DESC`,
  ),
  dayEvents: await ask(`SELECT count(*)${sum} FROM events GROUP BY time::DATE ORDER BY time::DATE`),
  dayUsers: await ask(`SELECT count(*), count(earlier."user") FROM visits
    LEFT JOIN visits earlier ON earlier."user" = visits."user" AND earlier.day = visits.day - 1
    GROUP BY visits.day ORDER BY visits.day`),
  cohorts: await ask(`SELECT count(*) FROM visits JOIN firsts USING ("user") WHERE day - first <= 12
    GROUP BY first, day ORDER BY first, day`),
};
if (hasDetails) {
  answers.countries = await ask(
    `SELECT count(*) AS n, count(DISTINCT "user")${sum} FROM events GROUP BY country ORDER BY n DESC LIMIT 10`,
  );
  // The report's percentiles are approximate too, so the two are not compared.
  await ask("SELECT count(price), sum(price), approx_quantile(price, [0.5, 0.95, 0.99]) FROM events");
}
console.log(JSON.stringify(Object.values(answers).flat(2).map(Number)));
