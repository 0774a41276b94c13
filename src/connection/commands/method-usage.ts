// `npm run docs` generates this file from the comments in families/*/methods.ts.

export const METHOD_USAGE: string = `
string
append key value: Adds to the end of a string, and gives its new length in bytes.
decr key: Takes 1 from an integer, and gives the result.
decrby key decrement: Takes an amount from an integer, and gives the result.
delex key [IFEQ|IFNE value|IFDEQ|IFDNE digest]: Deletes a key if its value or digest passes the test, and gives 1 if it did.
digest key: Gives a string's XXH3 hash as 16 hexadecimal digits.
get key: Gives a string, or nil for a missing key.
getdel key: Gives a string and deletes its key.
getex key [EX|PX|EXAT|PXAT time|PERSIST]: Gives a string and changes when it expires.
getrange key start end: Gives the bytes between two offsets, both included; a negative one counts from the end.
getset key value: Stores a string, and gives the one it replaced.
incr key: Adds 1 to an integer, and gives the result.
incrby key increment: Adds an amount to an integer, and gives the result.
incrbyfloat key increment: Adds a decimal amount, and gives the result as text.
increx key [BYINT n] [SATURATE] [LBOUND low] [UBOUND high] [EX|PX|EXAT|PXAT time|PERSIST] [ENX]: Adds to an integer within bounds, and can set its expiry.
lcs key1 key2: Gives the longest subsequence that two strings share.
mget keys...: Gives each key's string, or nil where there is none.
mset key value...: Stores several strings at once.
msetex numkeys key value... [NX|XX] [EX|PX|EXAT|PXAT time|KEEPTTL]: Stores several strings with one expiry, and gives 1, or 0 if the condition stopped them all.
msetnx key value...: Stores several strings and gives 1, unless any of the keys exists.
psetex key milliseconds value: Stores a string that expires after some milliseconds.
set key value [EX|PX|EXAT|PXAT time|KEEPTTL]: Stores a string in place of whatever the key held.
setex key seconds value: Stores a string that expires after some seconds.
setnx key value: Stores a string and gives 1, unless the key exists.
setrange key offset value: Overwrites from a byte offset, padding with zeros, and gives the new length.
strlen key: Gives a string's length in bytes.
substr key start end: The older name of GETRANGE.
bitmap
bitcount key [start end [BYTE|BIT]]: Counts the bits that are set.
bitfield key [GET type offset|SET type offset value|INCRBY type offset n|OVERFLOW WRAP|SAT|FAIL]...: Reads and writes packed integers; a write stopped by OVERFLOW FAIL gives nil.
bitfield_ro key [GET type offset]...: Reads packed integers.
bitop AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE destination keys...: Combines bitmaps into a key, and gives its length in bytes.
bitopcount AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE keys...: Counts the bits that BITOP would set, and stores nothing.
bitpos key bit [start [end [BYTE|BIT]]]: Gives the offset of the first 0 or 1, or -1.
getbit key offset: Gives one bit, which is 0 past the end.
setbit key offset bit: Sets or clears one bit, and gives what it was.
setbits key offsets...: Sets many bits, and gives how many of them were clear.
hyperloglog
pfadd key elements...: Adds elements to a sketch, and gives 1 if that created or changed it.
pfcount keys...: Estimates how many distinct elements the sketches have seen between them.
pfmerge destination sources...: Merges sketches into the destination, which keeps what it had.
set
sadd key members...: Adds members, and gives how many were new.
scard key: Counts a set's members.
sdiff keys...: Gives the members of the first set that are in none of the others.
sdiffcard numkeys keys... [LIMIT n]: Counts what SDIFF would give, up to the limit.
sdiffstore destination keys...: Stores what SDIFF would give, and gives its size.
sinter keys...: Gives the members that are in every set.
sintercard numkeys keys... [LIMIT n]: Counts what SINTER would give, up to the limit.
sinterstore destination keys...: Stores what SINTER would give, and gives its size.
sismember key member: Gives 1 for a member, and otherwise 0.
smembers key: Gives every member, in no fixed order.
smismember key members...: Gives 1 or 0 for each candidate, as SISMEMBER would.
smove source destination member: Moves a member to another set, and gives 1 if the source had it.
spop key: Removes a random member and gives it.
srandmember key: Gives a random member.
srem key members...: Removes members, and gives how many were there.
sscan key cursor [MATCH pattern] [COUNT n]: Gives some members and the next cursor; "0" starts and ends a walk.
sunion keys...: Gives the members that are in any of the sets.
sunioncard numkeys keys... [APPROX] [LIMIT n]: Counts what SUNION would give, up to the limit; exact even with APPROX.
sunionstore destination keys...: Stores what SUNION would give, and gives its size.
sorted-set
bzmpop timeout numkeys keys... MIN|MAX [COUNT n]: ZMPOP with a timeout, which only a connection waits for.
bzpopmax keys... timeout: Pops the highest member of the first key that has one; only a connection waits.
bzpopmin keys... timeout: Pops the lowest member of the first key that has one; only a connection waits.
zadd key [NX|XX] [GT|LT] INCR increment member: Adds to a score and gives the result, or nil if a condition stopped it.
zcard key: Counts a sorted set's members.
zcount key min max: Counts the members in a range of scores; "(5" leaves 5 out, and "-inf" and "+inf" are open ends.
zdiff numkeys keys... WITHSCORES: Gives the first key's members that no other has, with their scores.
zdiffstore destination numkeys keys...: Stores what ZDIFF would give, and gives its size.
zincrby key increment member: Adds to a member's score, and gives the result.
zinter numkeys keys... [WEIGHTS weights...] [AGGREGATE SUM|MIN|MAX|COUNT] WITHSCORES: Gives the members that every key has, with their combined scores.
zintercard numkeys keys... [LIMIT n]: Counts what ZINTER would give, up to the limit.
zinterstore destination numkeys keys... [WEIGHTS weights...] [AGGREGATE SUM|MIN|MAX|COUNT]: Stores what ZINTER would give, and gives its size.
zlexcount key min max: Counts the members in a range of bytes; "[a" takes a in, "(a" leaves it out, and "-" and "+" are open ends.
zmpop numkeys keys... MIN|MAX [COUNT n]: Pops from one end of the first key that has members.
zmscore key members...: Gives each member's score, or nil where there is none.
zpopmax key: Removes the highest member and gives it.
zpopmin key: Removes the lowest member and gives it.
zrandmember key: Gives a random member.
zrange key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count]: Gives the members in a range of ranks, scores or bytes.
zrangebylex key min max [LIMIT offset count]: Gives the members in a range of bytes, where all scores are equal.
zrangebyscore key min max [LIMIT offset count]: Gives the members in a range of scores, lowest first.
zrangestore destination source start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count]: Stores what ZRANGE would give, and gives its size.
zrank key member: Gives a member's place, where the lowest is 0.
zrem key members...: Removes members, and gives how many were there.
zremrangebylex key min max: Removes the members in a range of bytes, and gives how many.
zremrangebyrank key start stop: Removes the members in a range of ranks, and gives how many.
zremrangebyscore key min max: Removes the members in a range of scores, and gives how many.
zrevrange key start stop: Gives the members in a range of ranks, highest first.
zrevrangebylex key max min [LIMIT offset count]: Gives the members in a range of bytes, last first.
zrevrangebyscore key max min [LIMIT offset count]: Gives the members in a range of scores, highest first.
zrevrank key member: Gives a member's place, where the highest is 0.
zscan key cursor [MATCH pattern] [COUNT n]: Gives some members, each followed by its score as text, and the next cursor.
zscore key member: Gives a member's score.
zunion numkeys keys... [WEIGHTS weights...] [AGGREGATE SUM|MIN|MAX|COUNT] WITHSCORES: Gives the members that any key has, with their combined scores.
zunionstore destination numkeys keys... [WEIGHTS weights...] [AGGREGATE SUM|MIN|MAX|COUNT]: Stores what ZUNION would give, and gives its size.
geo
geoadd key [NX|XX] [CH] longitude latitude member...: Sets places, and gives how many were new (with CH, new or moved).
geodist key member1 member2 [M|KM|FT|MI]: Gives the distance between two places, in meters by default.
geohash key members...: Gives each place's standard geohash.
geopos key members...: Gives each place's coordinates.
georadius key longitude latitude radius M|KM|FT|MI [ASC|DESC] [COUNT n [ANY]]: Finds the places within a distance of a point.
georadius_ro key longitude latitude radius M|KM|FT|MI [ASC|DESC] [COUNT n [ANY]]: Finds the places within a distance of a point, and never writes.
georadiusbymember key member radius M|KM|FT|MI [ASC|DESC] [COUNT n [ANY]]: Finds the places within a distance of a place.
georadiusbymember_ro key member radius M|KM|FT|MI [ASC|DESC] [COUNT n [ANY]]: Finds the places within a distance of a place, and never writes.
geosearch key (FROMMEMBER member|FROMLONLAT longitude latitude) (BYRADIUS radius unit|BYBOX width height unit) [ASC|DESC] [COUNT n [ANY]]: Finds the places in a circle or a box.
geosearchstore destination source (FROMMEMBER member|FROMLONLAT longitude latitude) (BYRADIUS radius unit|BYBOX width height unit) [ASC|DESC] [COUNT n [ANY]] [STOREDIST]: Stores the places in a circle or a box, or their distances, and gives how many.
hash
hdel key fields...: Removes fields, and gives how many were there.
hexists key field: Gives 1 if the field exists, and otherwise 0.
hexpire key seconds [NX|XX|GT|LT] FIELDS numfields fields...: Makes fields expire; for each, 1 is set, 0 refused by the condition, 2 deleted now and -2 missing.
hexpireat key unixSeconds [NX|XX|GT|LT] FIELDS numfields fields...: HEXPIRE at a Unix time in seconds.
hexpiretime key FIELDS numfields fields...: Gives the Unix second at which each field expires; -1 is never and -2 missing.
hget key field: Gives a field's value.
hgetall key: Gives every field with its value.
hgetdel key FIELDS numfields fields...: Gives the fields' values and removes the fields.
hgetex key [EX|PX|EXAT|PXAT time|PERSIST] FIELDS numfields fields...: Gives the fields' values and changes when they expire.
hincrby key field increment: Adds to the integer in a field, and gives the result.
hincrbyfloat key field increment: Adds a decimal amount to a field, and gives the result as text.
hkeys key: Gives the name of every field.
hlen key: Counts a hash's fields.
hmget key fields...: Gives each field's value, or nil where there is none.
hmset key field value...: Sets fields, as HSET does.
hpersist key FIELDS numfields fields...: Stops fields expiring; for each, 1 is done, -1 had no expiry and -2 missing.
hpexpire key milliseconds [NX|XX|GT|LT] FIELDS numfields fields...: HEXPIRE in milliseconds.
hpexpireat key unixMilliseconds [NX|XX|GT|LT] FIELDS numfields fields...: HEXPIRE at a Unix time in milliseconds.
hpexpiretime key FIELDS numfields fields...: HEXPIRETIME in milliseconds.
hpttl key FIELDS numfields fields...: HTTL in milliseconds.
hrandfield key: Gives the name of a random field.
hscan key cursor [MATCH pattern] [COUNT n] [NOVALUES]: Gives some fields, each followed by its value unless NOVALUES, and the next cursor.
hset key field value...: Sets fields, and gives how many were new.
hsetex key [FNX|FXX] [EX|PX|EXAT|PXAT time|KEEPTTL] FIELDS numfields field value...: Sets fields with one expiry, and gives 1, or 0 if the condition stopped them all.
hsetnx key field value: Sets a field and gives 1, unless it exists.
hstrlen key field: Gives the length of a field's value in bytes.
httl key FIELDS numfields fields...: Gives the seconds that each field has left; -1 is no expiry and -2 missing.
hvals key: Gives the value of every field.
list
blmove source destination LEFT|RIGHT LEFT|RIGHT timeout: LMOVE with a timeout, which only a connection waits for.
blmpop timeout numkeys keys... LEFT|RIGHT [COUNT n]: LMPOP with a timeout, which only a connection waits for.
blpop keys... timeout: Pops the head of the first list that has one; only a connection waits.
brpop keys... timeout: Pops the tail of the first list that has one; only a connection waits.
brpoplpush source destination timeout: RPOPLPUSH with a timeout, which only a connection waits for.
lindex key index: Gives the element at an index; a negative one counts from the tail.
linsert key BEFORE|AFTER pivot element: Inserts beside the first PIVOT, and gives the new length, or -1 if there is no pivot.
llen key: Counts a list's elements.
lmove source destination LEFT|RIGHT LEFT|RIGHT: Moves an element from an end of one list to an end of another, and gives it.
lmpop numkeys keys... LEFT|RIGHT [COUNT n]: Pops from one end of the first list that has elements.
lpop key: Removes the head and gives it.
lpos key element [RANK n] [MAXLEN n]: Gives the index of a matching element.
lpush key elements...: Puts each element in turn at the head, and gives the new length.
lpushx key elements...: LPUSH, but only on a list that exists.
lrange key start stop: Gives the elements between two indexes, both included.
lrem key count element: Removes COUNT matches (from the tail if negative, all if 0), and gives how many.
lset key index element: Replaces the element at an index.
ltrim key start stop: Keeps only the elements between two indexes, both included.
rpop key: Removes the tail and gives it.
rpoplpush source destination: Moves one list's tail to another's head, and gives it.
rpush key elements...: Puts elements at the tail, and gives the new length.
rpushx key elements...: RPUSH, but only on a list that exists.
stream
xack key group ids...: Ends entries' wait for a group, and counts them.
xackdel key group [KEEPREF|DELREF|ACKED] IDS numids ids...: XACK, then XDELEX.
xadd key [NOMKSTREAM] [KEEPREF|DELREF|ACKED] [IDMPAUTO producer|IDMP producer message] [MAXLEN|MINID [sign] threshold [LIMIT count]] id field value...: Adds an entry, and gives its ID.
xautoclaim key group consumer minIdle start [COUNT count] [JUSTID]: Takes over idle pending entries from a cursor on.
xcfgset key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]: Sets how much XADD remembers of each producer.
xclaim key group consumer minIdle ids... [IDLE ms] [TIME ms] [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID id]: Takes over idle pending entries.
xdel key ids...: Deletes entries, and counts them.
xdelex key [KEEPREF|DELREF|ACKED] IDS numids ids...: Deletes entries: 1 for each that went, 2 if kept, -1 if missing.
xgroup|create key group id [MKSTREAM] [ENTRIESREAD count]: Adds a group that reads after an ID.
xgroup|setid key group id [ENTRIESREAD count]: Moves a group to an ID.
xgroup|createconsumer key group consumer: Adds a consumer, or removes one and counts its pending entries.
xgroup|delconsumer key group consumer: Adds a consumer, or removes one and counts its pending entries.
xgroup|destroy key group: Removes a group.
xgroup|help: Lists the subcommands.
xidmprecord key producer message id: Ties a producer's message to an entry.
xinfo|stream key [FULL [COUNT count]]: Describes a stream.
xinfo|groups key: Describes a stream's groups.
xinfo|consumers key group: Describes a group's consumers.
xinfo|help: Lists the subcommands.
xlen key: Counts the entries.
xnack key group SILENT|FAIL|FATAL IDS numids ids... [RETRYCOUNT count] [FORCE]: Gives pending entries back to the group.
xpending key group: Sums up a group's pending entries.
xrange key start end [COUNT count]: Gives the entries within two IDs.
xread [COUNT count] [BLOCK ms] STREAMS keys... ids...: Gives the entries after an ID in each stream; only a connection waits.
xreadgroup GROUP group consumer [COUNT count] [BLOCK ms] [CLAIM minIdle] [NOACK] STREAMS keys... ids...: XREAD as one of a group.
xrevrange key end start [COUNT count]: XRANGE, newest first.
xsetid key id [ENTRIESADDED count] [MAXDELETEDID id]: Sets a stream's last ID.
xtrim key MAXLEN|MINID [sign] threshold [LIMIT count] [KEEPREF|DELREF|ACKED]: Deletes the oldest entries, and counts them.
bf
bf.reserve key errorRate capacity [EXPANSION n] [NONSCALING]: Makes an empty filter for so many items.
bf.add key item: Adds an item, and tells whether it is new.
bf.madd key items...: Adds items, and tells of each whether it is new; a full filter's error ends the list.
bf.insert key [CAPACITY n] [ERROR rate] [EXPANSION n] [NOCREATE] [NONSCALING] ITEMS items...: Adds items, with the options for a filter that is missing.
bf.exists key item: Tells whether an item may have been added.
bf.mexists key items...: Tells of each item whether it may have been added.
bf.card key: Gives how many items were taken as new.
bf.info key [CAPACITY|SIZE|FILTERS|ITEMS|EXPANSION]: Describes a filter, or gives one of its figures.
bf.scandump key cursor: Gives the next piece of a filter and its cursor, from 0 until that is 0 again.
bf.loadchunk key cursor chunk: Loads a piece that SCANDUMP gave.
cf
cf.reserve key capacity [BUCKETSIZE n] [MAXITERATIONS n] [EXPANSION n]: Makes an empty filter with so many slots.
cf.add key item: Adds an item, even if it is there.
cf.addnx key item: Adds an item unless it seems to be there, and tells whether it did.
cf.insert key [CAPACITY n] [NOCREATE] ITEMS items...: Adds items, and tells of each whether there was room.
cf.insertnx key [CAPACITY n] [NOCREATE] ITEMS items...: Adds items, and gives 1 for each, or 0 if it seems to be there, or -1 if there was no room.
cf.exists key item: Tells whether an item may be there.
cf.mexists key items...: Tells of each item whether it may be there.
cf.count key item: Gives how many times an item may be there.
cf.del key item: Removes one copy of an item that was added, and tells whether there was one.
cf.info key: Describes a filter.
cf.scandump key cursor: Gives the next piece of a filter and its cursor, from 0 until that is 0 again.
cf.loadchunk key cursor chunk: Loads a piece that SCANDUMP gave.
cms
cms.initbydim key width depth: Makes an empty sketch with so many counters in each of so many rows.
cms.initbyprob key error probability: Makes an empty sketch whose estimates are too high by over ERROR of the total with at most this probability.
cms.incrby key item increment...: Adds to items' counts, and gives their estimates, or an error for one that has overflowed.
cms.query key items...: Estimates items' counts, never too low.
cms.merge destination numkeys sources... [WEIGHTS weights...]: Makes a sketch the weighted sum of others of its size.
cms.info key: Gives a sketch's width, depth and total count.
topk
topk.reserve key k [width depth decay]: Makes an empty list of the k most frequent items.
topk.add key items...: Counts items, and gives for each the leader that it expelled, or nil.
topk.incrby key item increment...: Counts items up to 100,000 times each, and gives what ADD does.
topk.query key items...: Tells of each item whether it is a leader.
topk.count key items...: Estimates items' counts, which may be too low.
topk.list key: Gives the leaders, the most frequent first.
topk.info key: Gives k, the width, the depth and the decay.
tdigest
tdigest.create key [COMPRESSION n]: Makes an empty digest, which is sharper and larger with more compression.
tdigest.reset key: Empties a digest.
tdigest.add key values...: Adds values.
tdigest.merge destination numkeys sources... [COMPRESSION n] [OVERRIDE]: Merges digests into the destination.
tdigest.min key: Gives the least value, or NaN if there is none.
tdigest.max key: Gives the greatest value, or NaN if there is none.
tdigest.quantile key quantiles...: Estimates the values that have these shares of all values below them.
tdigest.cdf key values...: Estimates the share of all values that is below each of these.
tdigest.rank key values...: Estimates how many values are below each of these; -1 is below the least, and -2 means that there are none.
tdigest.revrank key values...: Estimates how many values are above each of these; -1 is above the greatest, and -2 means that there are none.
tdigest.byrank key ranks...: Estimates the values at these ranks, from the least.
tdigest.byrevrank key ranks...: Estimates the values at these ranks, from the greatest.
tdigest.trimmed_mean key low high: Estimates the mean of the values between two quantiles.
tdigest.info key: Describes a digest.
generic
copy source destination [DB index] [REPLACE]: Copies a key with its expiry, and gives 1 if it did.
del keys...: Deletes keys, and gives how many existed.
dump key: Gives a value in the form that RESTORE reads, always as bytes.
exists keys...: Counts how many of the keys exist; one named twice counts twice.
expire key seconds [NX|XX] [GT|LT]: Makes a key expire after some seconds, and gives 1 if it did.
expireat key unixSeconds [NX|XX] [GT|LT]: EXPIRE at a Unix time in seconds.
expiretime key: Gives the Unix second at which a key expires; -1 is never and -2 missing.
keys pattern: Gives every key that matches a glob pattern.
move key index: Moves a key to another database and gives 1, unless it is missing here or exists there.
object|encoding key: Names the structure that holds a value.
object|freq key: Gives a key's use counter, its seconds unused or its reference count.
object|idletime key: Gives a key's use counter, its seconds unused or its reference count.
object|refcount key: Gives a key's use counter, its seconds unused or its reference count.
object|help: Lists the subcommands.
persist key: Stops a key expiring, and gives 1 if it had an expiry.
pexpire key milliseconds [NX|XX] [GT|LT]: EXPIRE in milliseconds.
pexpireat key unixMilliseconds [NX|XX] [GT|LT]: EXPIRE at a Unix time in milliseconds.
pexpiretime key: EXPIRETIME in milliseconds.
pttl key: TTL in milliseconds.
randomkey: Gives a random key, or nil from an empty database.
rename key newKey: Renames a key, replacing any that had the new name.
renamenx key newKey: Renames a key and gives 1, unless the new name is taken.
restore key milliseconds payload [REPLACE] [ABSTTL] [IDLETIME seconds|FREQ n]: Makes a key from the bytes that DUMP gave; 0 milliseconds means no expiry.
scan cursor [MATCH pattern] [COUNT n] [TYPE type]: Gives some keys and the next cursor; "0" starts and ends a walk.
sort key [BY pattern] [LIMIT offset count] [ASC|DESC] [ALPHA]: Gives a list, set or sorted set in order, as numbers unless ALPHA.
sort_ro key [BY pattern] [LIMIT offset count] [ASC|DESC] [ALPHA]: SORT with no STORE.
touch keys...: Marks keys as just used, and gives how many exist.
ttl key: Gives the seconds that a key has left; -1 is no expiry and -2 missing.
type key: Names the kind of value that a key holds.
unlink keys...: The same as DEL.
scripting
eval script numkeys [keys...] [args...]: Runs a Lua script atomically, and gives what it returns.
eval_ro script numkeys [keys...] [args...]: Runs a Lua script that may not write.
evalsha sha1 numkeys [keys...] [args...]: Runs a cached script by its SHA-1.
evalsha_ro sha1 numkeys [keys...] [args...]: Runs a cached script that may not write.
fcall name numkeys [keys...] [args...]: Runs a library's function atomically, and gives what it returns.
fcall_ro name numkeys [keys...] [args...]: Runs a function that has the flag no-writes.
function|load [REPLACE] code: Adds a library of functions, and gives its name.
function|delete library: Removes a library.
function|flush [ASYNC|SYNC]: Removes every library.
function|list [LIBRARYNAME pattern] [WITHCODE]: Describes the libraries and their functions.
function|stats: Counts the libraries and functions.
function|dump: Gives every library as one payload, which Redis can restore too.
function|restore payload [APPEND|REPLACE|FLUSH]: Loads the libraries in a payload, all or none.
function|kill: Fails with NOTBUSY, since no command runs while a function does.
function|help: Lists the subcommands.
script|load script: Compiles and caches a script, and gives its SHA-1.
script|exists sha1s...: Gives 1 for each script that is cached, and 0 for any other.
script|flush [ASYNC|SYNC]: Empties the cache of scripts.
script|kill: Fails with NOTBUSY, since no command runs while a script does.
script|debug NO: Confirms that the debugger, which tallykv lacks, is off.
script|help: Lists the subcommands.
server
bgrewriteaof: Compacts the log of a store that was opened on a directory.
bgsave [SCHEDULE]: SAVE, which inside a transaction is put off until its end.
config|get patterns...: Gives the settings whose names match any of the glob patterns.
config|set name value...: Changes settings.
config|resetstat: Zeroes the counters that INFO reports.
config|help: Lists the subcommands.
dbsize: Counts the keys in the selected database.
echo message: Gives its argument back.
flushall [ASYNC|SYNC]: Deletes every key in every database.
flushdb [ASYNC|SYNC]: Deletes every key in the selected database.
info [sections...]: Describes the store in lines of "name:value".
lastsave: Gives the Unix second of the last save.
memory|usage key [SAMPLES n]: Gives the bytes that a key and its value take up.
memory|help: Lists the subcommands.
ping: Gives "PONG".
save: Writes a snapshot of a store that was opened on a directory.
swapdb index1 index2: Exchanges the contents of two databases.
time: Gives the store's clock as Unix time.
connection
select index: Chooses which of the 16 databases this session uses.
unwatch: Forgets every watched key.
watch keys...: Makes this session's next exec() do nothing and give nil if any of the keys changes first.
`;
