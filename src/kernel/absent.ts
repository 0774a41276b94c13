// Redis's commands that a table may lack, so that an error can tell one of them from a typing mistake.

const pattern = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join("|")})$`, "i");

const FOR_CONNECTIONS =
  pattern(`auth client command hello monitor [ps]?(un)?subscribe s?publish pubsub p?sync quit
  replconf replicaof reset role shutdown slaveof slowlog wait(aof)?`);

const ABSENT =
  pattern(`acl asking cluster debug failover hotkeys latency lolwut migrate module pfdebug pfselftest
  readonly readwrite restore-asking trimslots
  ar(count|del|delrange|m?get|getrange|grep|info|insert|lastitems|len|m?set|next|op|ring|scan|seek)
  v(add|card|dim|emb|[gs]etattr|info|ismember|links|randmember|range|rem|sim)
  (ft|json|ts)\\.\\w+ [bc]f\\.debug cf\\.compact
  client\\|(no-evict|no-touch|(un)?pause)
  command\\|getkeysandflags config\\|rewrite memory\\|(doctor|malloc-stats|purge|stats)`);

/** The commands that the main entry has and tallykv/lite lacks. */
export const ONLY_IN_FULL = `geoadd geodist geohash geopos georadius georadius_ro georadiusbymember
  georadiusbymember_ro geosearch geosearchstore
  xack xackdel xadd xautoclaim xcfgset xclaim xdel xdelex xgroup xidmprecord xinfo xlen xnack xpending xrange xread
  xreadgroup xrevrange xsetid xtrim
  eval eval_ro evalsha evalsha_ro fcall fcall_ro function script
  bf.add bf.card bf.exists bf.info bf.insert bf.loadchunk bf.madd bf.mexists bf.reserve bf.scandump
  cf.add cf.addnx cf.count cf.del cf.exists cf.info cf.insert cf.insertnx cf.loadchunk cf.mexists cf.reserve cf.scandump
  cms.incrby cms.info cms.initbydim cms.initbyprob cms.merge cms.query
  topk.add topk.count topk.incrby topk.info topk.list topk.query topk.reserve
  tdigest.add tdigest.byrank tdigest.byrevrank tdigest.cdf tdigest.create tdigest.info tdigest.max tdigest.merge tdigest.min
  tdigest.quantile tdigest.rank tdigest.reset tdigest.revrank tdigest.trimmed_mean`.split(/\s+/);

export const USE_FULL_ENTRY = 'use the full entry, "tallykv"';

/**
 * Returns the explanation that follows Redis's error for an unknown command, if there is one. A subcommand is named as
 * in "client|pause".
 */
export function whyAbsent(name: string): string | undefined {
  if (ONLY_IN_FULL.includes(name.toLowerCase())) return `tallykv/lite lacks this command: ${USE_FULL_ENTRY}`;
  if (FOR_CONNECTIONS.test(name)) return "tallykv has this command only on a connection to its server";
  return ABSENT.test(name) ? "tallykv does not have this Redis command" : undefined;
}
