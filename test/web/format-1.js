// A save in format 1, as tallykv 0.1.0 wrote it. Every later version must open it: never regenerate it.

const PARTS = [
  "UkVESVMwMDEw/gD7BwH8AOBM2o8dAAAACGdyZWV0aW5nBmjDqWxsbwUGc2NvcmVzAgJibwAAAAAAAADAA2FubgAAAAAAAPg/",
  "AgR0YWdzAgE3A3JlZAQHcHJvZmlsZQEEbmFtZQNBbm4BBXF1ZXVlAgFhAWIACHZpc2l0b3JzG0hZTEwBAAAAAAAAAAAAAIBL",
  "MYhZ8YBE3oBV+QAGYWN0aXZlBgAAAAAAIP8wDkGjMY9wmQ==",
];

export const records = [
  ["tallykv:header", { format: 1, revision: "9ad1ea54fb114968", parts: 3 }],
  ...PARTS.map((base64, index) => [
    `tallykv:part:${index}`,
    Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)),
  ]),
];

export const read = (db) => ({
  greeting: db.get("greeting"),
  expiry: db.pexpiretime("greeting"),
  scores: db.zrange("scores", 0, -1, "WITHSCORES"),
  tags: db.smembers("tags").sort(),
  profile: db.hgetall("profile"),
  queue: db.lrange("queue", 0, -1),
  visitors: db.pfcount("visitors"),
  firstActive: db.bitpos("active", 1),
});

export const expected = {
  greeting: "héllo",
  expiry: 32503680000000,
  scores: [
    ["bo", -2],
    ["ann", 1.5],
  ],
  tags: ["7", "red"],
  profile: { name: "Ann" },
  queue: ["a", "b"],
  visitors: 3,
  firstActive: 42,
};
