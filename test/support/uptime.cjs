// Preloaded, this stands in for the host's clocks: UPTIME is its seconds since boot, of which it slept for ASLEEP.
const os = require('node:os');

const { UPTIME, ASLEEP = 0 } = process.env;
const hrtime = process.hrtime;
const shift = Math.round(UPTIME - ASLEEP) - hrtime()[0];
os.uptime = () => process.hrtime()[0] + Number(ASLEEP);
process.hrtime = Object.assign(() => {
  const [seconds, nanoseconds] = hrtime();
  return [seconds + shift, nanoseconds];
}, hrtime);
require('node:module').syncBuiltinESMExports();
