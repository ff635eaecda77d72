import { constants, crc32, deflateRawSync, gzipSync } from 'node:zlib';

const HEADER_BYTES = 10;
/** Its header, a last block with nothing in it, and a trailer of the checksum and the length. */
const EMPTY_FILE = gzipSync('');

const deflated = new WeakMap<Buffer, Buffer>();

/**
 * One gzip file of all the pieces, of which only the new ones are compressed. Compressing everything would be a third
 * of an idle scrape, and browsers read only the first of several joined gzip files.
 */
export function gzipPieces(pieces: Buffer[]): Buffer {
  let [checksum, length] = [0, 0];
  // Given no bytes, zlib starts its checksum again.
  const blocks = pieces
    .filter((piece) => piece.length > 0)
    .map((piece) => {
      checksum = crc32(piece, checksum);
      length += piece.length;
      const block = deflated.get(piece) ?? deflateRawSync(piece, { level: 1, finishFlush: constants.Z_SYNC_FLUSH });
      deflated.set(piece, block);
      return block;
    });
  const file = Buffer.concat([EMPTY_FILE.subarray(0, HEADER_BYTES), ...blocks, EMPTY_FILE.subarray(HEADER_BYTES)]);
  file.writeUInt32LE(checksum, file.length - 8);
  file.writeUInt32LE(length, file.length - 4);
  return file;
}
