import type { Stats } from 'node:fs';
import { crc32 } from 'node:zlib';
import { Failure } from '../../system/failure.js';
import { entryExists, identity, MIB, readBytes, statIfPresent } from '../../system/files.js';
import { HOUR, MINUTE } from '../../system/time.js';

/** The new lines of one of Hermes's logs, through a rotation too. */

/** Hermes rotates a log at 5 MiB or less. Of more new bytes than this, only the newest are read. */
export const MAX_LOG_BYTES = 6 * MIB;
/** A piece this small needs no fresh memory from the system. */
const PIECE_BYTES = 65_536;
const MARK_BYTES = 64;

export interface Line {
  at: number;
  level: string;
  /** The id of its session. */
  tag: string | undefined;
  logger: string;
  /** Its first 2,000 bytes, each as one character. */
  message: string;
  /** The place in the log was lost, and this line may have been read before. */
  mayBeOld: boolean;
}

/** Plain JSON, as the history holds it. */
export interface Position {
  file: string;
  offset: number;
  /** Of the bytes before `offset`. They differ if the file was emptied and has grown again. */
  mark: number;
  /** The time of the last line that was used. */
  lastAt?: number;
  /** Lines before this time may have been missed. */
  wholeSince?: number;
}

const STAMPS = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}/gm;
/** The minute, the seconds, the level, the tag and the logger. A platform's name in brackets is no part of the message. */
const HEAD =
  /(\d{4}-\d\d-\d\d \d\d:\d\d:)(\d\d,\d{3}) ([A-Z]+)(?: \[([^\]\n]{1,200})\])? ([\w.-]{1,200}): (?:\[[^\]\n]{1,60}\] )?/;
const MAX_MESSAGE_BYTES = 2000;

/** Matches the head of each line whose message may start in one of these ways. The rest then cost next to nothing. */
export function linesLike(starts: RegExp[]): RegExp {
  return new RegExp(`${HEAD.source}(?=${starts.map(({ source }) => source.replace(/^\^/, '')).join('|')})`, 'y');
}
export const EVERY_LINE = linesLike([]);

/** Lines from before `oldest` are passed over. */
export function follow(
  path: string,
  known: Position | undefined,
  wanted: RegExp,
  onLine: (line: Line) => void,
  oldest = 0,
): Position {
  const stats = statIfPresent(path);
  if (stats && !stats.isFile()) throw new Failure('invalid', `${path} is not a regular file`);
  const position: Position = {
    file: identity(stats),
    offset: 0,
    mark: 0,
    lastAt: known?.lastAt,
    wholeSince: known?.wholeSince,
  };
  const goesOn = (file: string, own: Stats | undefined): boolean =>
    own !== undefined &&
    known?.file === identity(own) &&
    own.size >= known.offset &&
    markAt(file, known.offset) === known.mark;
  let readUntil = 0;
  let hasMissed = false;

  /** Returns the offset after the last whole line. */
  function read(file: string, { size, mtimeMs }: Stats, offset: number): number {
    let start = Math.max(offset, size - MAX_LOG_BYTES);
    hasMissed ||= start > offset;
    const pieceAt = (from: number): string =>
      readBytes(file, Math.min(PIECE_BYTES, size - from), from).toString('latin1');
    const last = pieceAt(Math.max(start, size - PIECE_BYTES))
      .match(STAMPS)
      ?.at(-1);
    const timeOf = clockOf(last ?? '', mtimeMs / 1000);
    while (start < size) {
      const piece = pieceAt(start);
      // Of a longer line, only the start matters.
      const length = piece.lastIndexOf('\n') + 1 || (piece.length === PIECE_BYTES ? PIECE_BYTES : 0);
      if (length === 0) break;
      const first = hasMissed && piece.match(STAMPS)?.[0];
      if (first) position.wholeSince = timeOf(first);
      hasMissed &&= !first;
      eachLine(piece, length, wanted, timeOf, (line) => {
        line.mayBeOld = line.at <= readUntil;
        position.lastAt = line.at;
        if (line.at >= oldest) onLine(line);
      });
      start += length;
    }
    return start;
  }

  if (known && goesOn(path, stats)) {
    Object.assign(position, { offset: known.offset, mark: known.mark });
  } else {
    const rotated = statIfPresent(`${path}.1`);
    const offset = goesOn(`${path}.1`, rotated) ? known?.offset : undefined;
    if (offset === undefined) readUntil = known?.lastAt ?? 0;
    if (rotated?.isFile() && rotated.mtimeMs / 1000 >= oldest) {
      hasMissed = offset === undefined && rotated.mtimeMs / 1000 > readUntil + 1 && entryExists(`${path}.2`);
      read(`${path}.1`, rotated, offset ?? 0);
    }
  }
  if (stats && stats.size > position.offset) {
    position.offset = read(path, stats, position.offset);
    position.mark = markAt(path, position.offset);
  }
  return position;
}

function markAt(path: string, offset: number): number {
  return crc32(readBytes(path, Math.min(offset, MARK_BYTES), Math.max(0, offset - MARK_BYTES)));
}

/** Most of a first reading runs unoptimised, where destructuring an array would cost more than the match. */
function eachLine(
  text: string,
  length: number,
  wanted: RegExp,
  timeOf: (stamp: string) => number,
  use: (line: Line) => void,
): void {
  // Parsing a date is dear, and many lines share a minute.
  let minute = '';
  let minuteMs = 0;
  for (let from = 0, to; from < length; from = to) {
    to = text.indexOf('\n', from) + 1 || length;
    wanted.lastIndex = from;
    const head = wanted.exec(text) as [string, string, string, string, string | undefined, string] | null;
    if (!head) continue;
    if (head[1] !== minute) {
      minute = head[1];
      minuteMs = 1000 * timeOf(`${minute}00,000`);
    }
    const at = (minuteMs + 1000 * +head[2].slice(0, 2) + +head[2].slice(3)) / 1000;
    const message = text.slice(wanted.lastIndex, Math.min(to - 1, wanted.lastIndex + MAX_MESSAGE_BYTES));
    if (!Number.isNaN(at)) use({ at, level: head[3], tag: head[4], logger: head[5], message, mayBeOld: false });
  }
}

/** A line has its writer's local time and no zone. The last line was written when the file was, which gives the zone. */
function clockOf(last: string, writtenAt: number): (stamp: string) => number {
  const parse = (stamp: string, zone = ''): number =>
    Date.parse(`${stamp.replace(' ', 'T').replace(',', '.')}${zone}`) / 1000;
  const gap = parse(last, 'Z') - writtenAt;
  const zone = 15 * MINUTE * Math.round(gap / (15 * MINUTE));
  // Otherwise the file was copied or touched since, and our own zone is the best guess.
  return Math.abs(gap - zone) < 20 && Math.abs(zone) <= 14 * HOUR ? (stamp) => parse(stamp, 'Z') - zone : parse;
}

/** Decodes a piece of a line. The copy also lets go of the megabytes that it was cut from. */
export function decoded(piece: string): string {
  return Buffer.from(piece, 'latin1').toString();
}

export function checksumOf(name: string): number {
  return crc32(name);
}

/** The loggers of a turn. */
export const AGENT = /^(?:agent\.|run_agent|root$)/;
export const TOOL_LOGGER = 'agent.tool_executor';
