// A leaderboard, a count of who is online and a TTL cache, kept across restarts.
//
//   node examples/http-service/server.js [data folder] [port]
//   curl -X POST 'localhost:3000/scores?player=ann&points=5'
//   curl localhost:3000/leaderboard
import { createServer } from "node:http";
import { open } from "tallykv/node";

const [folder = "tallykv-data", port = "3000"] = process.argv.slice(2);
const ONLINE_MS = 5 * 60_000;
const CACHE_SECONDS = 60;

const db = await open(folder, { appendfsync: "always" });

class BadRequest extends Error {}

function parameter(query, name, pattern) {
  const value = query.get(name) ?? "";
  if (!pattern.test(value)) throw new BadRequest(`${name} must match ${pattern}`);
  return value;
}

function cached(key, compute) {
  const hit = db.get(key);
  if (hit !== null) return JSON.parse(hit);
  const value = compute();
  db.set(key, JSON.stringify(value), "EX", CACHE_SECONDS);
  return value;
}

/** It reads every player, so it is worth caching. */
function summarize() {
  const scores = db.zrange("scores", 0, -1, "WITHSCORES").map(([, score]) => score);
  return { players: scores.length, points: scores.reduce((total, score) => total + score, 0) };
}

const routes = {
  "POST /scores"(query) {
    const player = parameter(query, "player", /^.{1,64}$/);
    const points = parameter(query, "points", /^-?\d{1,9}$/);
    const score = db.zincrby("scores", points, player);
    db.zadd("seen", Date.now(), player);
    return { score, rank: db.zrevrank("scores", player) + 1 };
  },
  "GET /leaderboard": () =>
    db.zrevrange("scores", 0, 9, "WITHSCORES").map(([player, score]) => ({ player, score })),
  "GET /online": () => ({ online: db.zcount("seen", Date.now() - ONLINE_MS, "+inf") }),
  "GET /summary": () => cached("cache:summary", summarize),
};

function answer({ method, url }) {
  const [path] = url.split("?", 1);
  const route = routes[`${method} ${path}`];
  if (!route) return [404, { error: "not found", routes: Object.keys(routes) }];
  try {
    return [200, route(new URLSearchParams(url.slice(path.length)))];
  } catch (error) {
    return [error instanceof BadRequest ? 400 : 500, { error: error.message }];
  }
}

const server = createServer((request, response) => {
  const [status, body] = answer(request);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(Number(port), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
