// Preloaded, this puts every clock of the process ahead by the seconds in the file that CLOCK_SHIFT names.
const fs = require('node:fs');

const shift = () => Number(fs.readFileSync(process.env.CLOCK_SHIFT, 'utf8'));
const { hrtime } = process;
const wall = Date.now;
const elapsed = performance.now.bind(performance);
const { uptime } = require('node:os');
Date.now = () => wall() + 1000 * shift();
performance.now = () => elapsed() + 1000 * shift();
require('node:os').uptime = () => uptime() + shift();
process.hrtime = Object.assign(() => {
  const [seconds, nanoseconds] = hrtime();
  return [seconds + shift(), nanoseconds];
}, hrtime);
require('node:module').syncBuiltinESMExports();
