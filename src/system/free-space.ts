import fs, { type StatsFs } from 'node:fs';

const FUSE = 0x65735546;
const USUAL_BLOCK_BYTES = 4096;

export interface Space {
  /** What a user other than root may still write. */
  freeBytes: number;
  sizeBytes: number;
}

export function readSpace(path: string): Space | undefined {
  return toSpace(fs.statfsSync(path));
}

/** Undefined for a file system that gives no size, or whose unit cannot be known. */
export function toSpace({ type, blocks, bavail, bsize, frsize }: StatsFs & { frsize?: number }): Space | undefined {
  // Blocks are in units of frsize, which older Nodes leave out. Docker Desktop's mounts have a bsize 256 times that.
  if (blocks === 0 || (!frsize && type === FUSE && bsize > USUAL_BLOCK_BYTES)) return undefined;
  const unit = frsize || bsize;
  return { freeBytes: bavail * unit, sizeBytes: blocks * unit };
}
