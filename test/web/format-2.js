// A save in format 2, with a base, a log and a tail. Every later version must open it: never regenerate it.

const HEADER = {
  firstPart: 0,
  parts: 1,
  baseBytes: 61,
  firstRecord: 0,
  records: 4,
  tail: 1,
  tailKeys: 2,
  logBytes: 635,
  firstSum: 0,
  lastSum: 1299817795,
  format: 2,
  revision: "6209cd0e79f9ce6b",
};

const RECORDS = {
  "tallykv:part:0": "UkVESVMwMDEw/gD7AgAACGdyZWV0aW5nBmjDqWxsbwUGc2NvcmVzAQNhbm4AAAAAAAD4P/+SUp6v2aHRbQ==",
  "tallykv:tail:0": "KjINCiQ0DQppbmNyDQokNQ0KY291bnQNCiNDUkMzMjo4ZGM2OGZkODo0NDg2MzkwZg0K",
  "tallykv:log:0":
    "KjENCiQ1DQpNVUxUSQ0KKjINCiQ2DQpTRUxFQ1QNCiQxDQowDQoqMg0KJDQNCmluY3INCiQ1DQpjb3VudA0KKjMNCiQ1DQpycHVzaA0KJDUNCnF1ZXVlDQokNg0KaXRlbSAwDQoqMQ0KJDQNCkVYRUMNCiNDUkMzMjo4ZGM2OGZkODo2ZjVjZTdmNw0KKjENCiQ1DQpNVUxUSQ0KKjINCiQ0DQppbmNyDQokNQ0KY291bnQNCiozDQokNQ0KcnB1c2gNCiQ1DQpxdWV1ZQ0KJDYNCml0ZW0gMQ0KKjENCiQ0DQpFWEVDDQojQ1JDMzI6OGRjNjhmZDg6OTM1M2M5ZA==",
  "tallykv:log:1": "Mw0K",
  "tallykv:tail:1":
    "KjENCiQ1DQpNVUxUSQ0KKjINCiQ0DQppbmNyDQokNQ0KY291bnQNCiozDQokNQ0KcnB1c2gNCiQ1DQpxdWV1ZQ0KJDYNCml0ZW0gMw0KKjENCiQ0DQpFWEVDDQojQ1JDMzI6OGRjNjhmZDg6Y2NmOGRlNGQNCg==",
  "tallykv:log:2":
    "KjENCiQ1DQpNVUxUSQ0KKjINCiQ0DQppbmNyDQokNQ0KY291bnQNCiozDQokNQ0KcnB1c2gNCiQ1DQpxdWV1ZQ0KJDYNCml0ZW0gMg0KKjENCiQ0DQpFWEVDDQojQ1JDMzI6OGRjNjhmZDg6MjMzYTc3YzcNCioxDQokNQ0KTVVMVEkNCioyDQokNA0KaW5jcg0KJDUNCmNvdW50DQoqMw0KJDUNCnJwdXNoDQokNQ0KcXVldWUNCiQ2DQppdGVtIDMNCioxDQokNA0KRVhFQw0KI0NSQzMyOjhkYzY4ZmQ4OmNjZjhkZTRkDQoqNQ0KJDMNClNFVA0KJDcNCnNlcw==",
  "tallykv:log:3":
    "c2lvbg0KJDENCngNCiQ0DQpQWEFUDQokMTMNCjQxMDI0NDQ4MDAwMDANCiNDUkMzMjo4ZGM2OGZkODoyN2E1NTMxOQ0K",
};

export const records = [
  ["tallykv:header", HEADER],
  ...Object.entries(RECORDS).map(([key, base64]) => [
    key,
    Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)),
  ]),
];

export const read = (db) => [
  db.get("greeting"),
  db.zscore("scores", "ann"),
  db.get("count"),
  db.llen("queue"),
  db.pexpiretime("session"),
];

export const expected = ["héllo", 1.5, "5", 4, 4102444800000];
