export const STATUS_STYLE = `
:root { color-scheme: light dark; --page: #fff; --ink: #1b1f24; --soft: #59636e; --line: #dde2e8; --good: #1a7f37; --warn: #946200; --bad: #c9252d; --link: #0a58ca; }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151a; --ink: #e4e9ef; --soft: #98a3b0; --line: #2c343e; --good: #4ac26b; --warn: #e3b341; --bad: #ff7b72; --link: #6cb0ff; }
}
* { box-sizing: border-box; }
body { max-width: 72rem; margin: 0 auto; padding: 1rem 1rem 3rem; background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; }
header { display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between; gap: 0 1rem; }
h1 { margin: 0; font-size: 1.4rem; }
h2 { margin: 1.75rem 0 .5rem; font-size: 1.05rem; }
p { margin: .25rem 0; overflow-wrap: anywhere; }
a { color: var(--link); }
small, .soft { color: var(--soft); }
.bad { color: var(--bad); --bar: var(--bad); }
.warn { color: var(--warn); --bar: var(--warn); }
td.bad, td.warn { font-weight: 600; }
.scroll { overflow-x: auto; margin-top: .75rem; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
thead th { color: var(--soft); font-size: .85rem; font-weight: 500; }
tr > :first-child { position: sticky; left: 0; padding-left: 0; background: var(--page); text-align: left; }
tfoot { font-weight: 600; }
.text { text-align: left; }
.model { max-width: 14rem; overflow: hidden; text-overflow: ellipsis; }
.collectors td { text-align: left; }
.collectors td:last-child { min-width: 12rem; white-space: normal; }
.bar { display: inline-block; width: 3.5rem; height: .45rem; margin-left: .5rem; overflow: hidden; border-radius: .25rem; background: var(--line); }
.bar > span { display: block; min-width: 2px; height: 100%; background: var(--bar, var(--good)); }
ol { margin: 0; padding: 0; list-style: none; }
li { display: grid; grid-template-columns: 5rem minmax(0, 1fr); padding: .45rem 0; border-bottom: 1px solid var(--line); }
li > b { padding-top: .4rem; font-size: .75rem; letter-spacing: .04em; text-transform: uppercase; }
li strong::after { content: ':'; }
.narrow-only { display: none; }
@media (max-width: 36rem) { li, .narrow-only { display: block; } .bar { width: 2rem; } }
`;
