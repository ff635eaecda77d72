/** Any system but macOS is read as Linux. Where it has no /proc, the answers are unknown. */
export function isMacos(): boolean {
  return process.platform === 'darwin';
}

/** Why the exporter cannot run on this system, if it cannot. */
export function unsupportedSystem(): string | undefined {
  return process.platform === 'win32'
    ? 'hermes-fleet-exporter does not run on native Windows; run it and Hermes in WSL.'
    : undefined;
}
