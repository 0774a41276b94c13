// A bound is the place that a skiplist search looks for. It is always a gap between two entries, so that there is no
// "equal" case. A search asks it only one thing, `passedIn`: how many of a node's entries lie before the gap?
//
//   entries          [1 ann]   [2 bo]   [2 cy]   [2 di]   [5 ed]
//   atScore(2, false)        ^                                       ZCOUNT's lower end
//   justAfter(2, cy)                           ^                     a member's rank, an insert, a removal
//   atScore(2, true)                                    ^            ZCOUNT's upper end
//
// `atBytes` is the same for ZRANGEBYLEX, where the scores do not count.
//
// Scores lie side by side in the node, so they are searched first. Only among entries that tie must members be
// compared, and each is a cache miss. Above level 0 the node's copy of the first 16 bytes nearly always
// decides. On level 0 the ties are narrowed in rounds: 8 evenly spaced members are fetched at once, and the
// search goes on between the two that enclose the gap. So 64 ties cost two waits for memory, not six.

import { compareName, nameBytes, nameLength, prefetchName, prefixOf } from "../../base/name";
import { Node } from "./node";

const BELOW_SCORE: u8 = 0;
const UP_TO_SCORE: u8 = 1;
const BY_BYTES: u8 = 2;
const BY_SCORE_THEN_BYTES: u8 = 3;

/** How many members are compared in one round. Each is a cache miss, and the misses of a round overlap. */
const PROBES_A_ROUND: u32 = 8;

@unmanaged
export class Bound {
  private score: f64;
  private firstPrefix: u64;
  private secondPrefix: u64;
  private bytes: usize;
  private length: u32;
  /**
   * An entry equal to the bound lies before it if its member's address is at most this. Until a write commits, a
   * member's old and new entries may tie, and their addresses then order them.
   */
  private lastPassed: usize;
  private kind: u8;

  atScore(score: f64, inclusive: bool): Bound {
    this.kind = inclusive ? UP_TO_SCORE : BELOW_SCORE;
    this.score = score;
    return this;
  }

  /** Places the bound by a member's bytes alone. It is for sets whose scores are all equal. */
  atBytes(bytes: usize, length: u32, inclusive: bool): Bound {
    this.kind = BY_BYTES;
    this.bytes = bytes;
    this.length = length;
    this.firstPrefix = prefixOf(bytes, length, 0);
    this.secondPrefix = prefixOf(bytes, length, 1);
    this.lastPassed = inclusive ? usize.MAX_VALUE : 0;
    return this;
  }

  justAfter(score: f64, member: usize): Bound {
    this.atBytes(nameBytes(member), nameLength(member), true);
    this.kind = BY_SCORE_THEN_BYTES;
    this.score = score;
    this.lastPassed = member;
    return this;
  }

  /** Returns how many of the node's entries lie before the bound. */
  passedIn(node: Node): u32 {
    const score = this.score;
    if (this.kind === BY_BYTES) return this.passedByBytes(node, 0, node.count);
    if (this.kind === BELOW_SCORE) return node.countToScore(score, false);
    // Search by score, and compare members only if some entries tie with the bound's score.
    const end = node.countToScore(score, true);
    if (this.kind === UP_TO_SCORE || !end || node.score(end - 1) !== score) return end;
    return this.passedByBytes(node, node.countToScore(score, false), end);
  }

  /** Returns the index, from `start` to `end`, of the first entry whose member lies after the bound. */
  private passedByBytes(node: Node, start: u32, end: u32): u32 {
    while (start < end) {
      // Probe evenly spaced entries. On level 0, prefetch all their members before comparing any.
      const stride = (end - start + PROBES_A_ROUND - 1) / PROBES_A_ROUND;
      for (let index = start + stride - 1; index < end && !node.level; index += stride) {
        prefetchName(node.member(index));
      }
      let passed: u32 = 0;
      for (let index = start + stride - 1; index < end; index += stride) {
        passed += u32(node.level ? this.passesPrefix(node, index) : this.passes(node.member(index)));
      }
      // Go on between the last probe that lies before the bound and the first that does not.
      start += passed * stride;
      end = min(end, start + stride - 1);
    }
    return start;
  }

  @inline private passesPrefix(node: Node, index: u32): bool {
    const first = node.prefix(index, 0);
    if (first !== this.firstPrefix) return first < this.firstPrefix;
    const second = node.prefix(index, 1);
    return second !== this.secondPrefix ? second < this.secondPrefix : this.passes(node.member(index));
  }

  @inline private passes(member: usize): bool {
    return compareName(member, this.bytes, this.length) < i32(member <= this.lastPassed);
  }
}

/** The only bound, which every search reuses, since one runs at a time. */
export const bound = changetype<Bound>(memory.data(offsetof<Bound>(), 8));
