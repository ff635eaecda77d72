/** Red pages, orange warns, grey is unknown, and healthy is plain. A verdict's class sets `--tone` and `--tint`. */
const COLOURS = `
:root {
  color-scheme: light dark;
  --paper: #f6f7f9; --card: #fff; --ink: #1b1f24; --soft: #56606b; --line: #dde1e6; --code: #eef0f3; --link: #0b57c2; --bar: #98a2ae;
  --red: #bf1d2a; --red-tint: #fdecec; --orange: #9c4d00; --orange-tint: #fff1df; --grey: #4d5661; --grey-tint: #e4e7eb;
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #0f1216; --card: #171b21; --ink: #e4e8ed; --soft: #9ca6b2; --line: #2c333c; --code: #242a32; --link: #7db4ff; --bar: #6b7683;
    --red: #ff8b84; --red-tint: #3a191b; --orange: #f5a94f; --orange-tint: #35250f; --grey: #b7c0ca; --grey-tint: #2b323b;
  }
}
.page { --tone: var(--red); --tint: var(--red-tint); }
.warning { --tone: var(--orange); --tint: var(--orange-tint); }
.unknown, #unanswered:not(:empty) ~ main #verdict { --tone: var(--grey); --tint: var(--grey-tint); }
.info, .ok, .accepted { --tone: initial; --tint: initial; }
`;

const TEXT = `
* { box-sizing: border-box; }
html { scroll-padding-top: 1rem; }
body { margin: 0; background: var(--paper); color: var(--ink); font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
header nav, main, footer { max-width: 92rem; margin: 0 auto; padding: 0 1.25rem; }
header { border-bottom: 1px solid var(--line); background: var(--card); }
header nav { display: flex; gap: 1.25rem; align-items: baseline; padding-block: .6rem; }
header .home { margin-right: auto; color: inherit; font-size: 1.05rem; font-weight: 650; }
footer { padding-block: 2rem; color: var(--soft); font-size: .8rem; }
h1 { margin: 1.25rem 0 .75rem; font-size: 1.5rem; line-height: 1.3; }
h2 { margin: 1.4rem 0 .5rem; font-size: 1rem; }
h2 > span { color: var(--tone); }
h1, h2, h3, b, strong { font-weight: 650; }
h1 small, h2 small { margin-left: .4rem; font-size: .85rem; font-weight: 400; }
p, ul, dl, dd { margin: 0; }
ul { padding-left: 1.25rem; }
a { color: var(--link); text-underline-offset: .15em; }
:is(header, nav, th, .place, .steps, .status) a:not(:hover) { text-decoration: none; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 1px; }
small, .note, .next, .source, .plain { color: var(--soft); }
.note { max-width: 60rem; margin-top: .4rem; font-size: .8rem; }
code { padding: .08em .3em; border-radius: 4px; background: var(--code); color: var(--ink); font: .88em ui-monospace, monospace; white-space: pre-wrap; }
.next code { user-select: all; }
summary { width: fit-content; padding: .3rem 0; color: var(--link); cursor: pointer; }
summary:has(h2) { margin-top: .6rem; padding-bottom: .2rem; color: var(--ink); }
summary h2 { display: inline; }
.badge { display: inline-block; padding: 0 .45em; border-radius: 4px; background: var(--tint); color: var(--tone, var(--soft)); font-size: .75rem; font-weight: 650; white-space: nowrap; }
.for-screen-readers { position: absolute; width: 1px; height: 1px; margin: 0; overflow: hidden; clip-path: inset(50%); }
`;

const BOXES = `
#verdict, .box, .findings, .scroll, .cards > *, .facts { border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
#verdict { display: flex; flex-wrap: wrap; gap: .4rem 2rem; align-items: center; justify-content: space-between; margin-top: 1rem; padding: .8rem 1rem; border-color: var(--tone, var(--line)); background: var(--tint, var(--card)); }
#verdict strong { display: block; color: var(--tone); font-size: 1.5rem; line-height: 1.25; }
.source { padding: 0; font-size: .8rem; list-style: none; }
.source b { color: var(--ink); font-weight: 500; }
#unanswered:not(:empty) { position: sticky; top: 0; z-index: 9; padding: .7rem 1.25rem; background: var(--ink); color: var(--paper); font-weight: 650; text-align: center; }
#unanswered:not(:empty) ~ main { filter: grayscale(1); }
.box { padding: .6rem 1rem; border-left: 4px solid var(--tone, var(--grey)); list-style: none; }
.box > li + li { margin-top: .3rem; }
.findings { padding: 0; overflow: hidden; list-style: none; }
.findings > li { display: grid; grid-template-columns: 7.5rem minmax(0, 1fr) 13.5rem; gap: .1rem 1rem; padding: .4rem 1rem; box-shadow: inset 4px 0 var(--tone, var(--line)); }
.findings > li + li { border-top: 1px solid var(--line); }
.findings :is(.next, details), .steps { font-size: .82rem; }
.findings summary { padding: .15rem 0; }
.findings p:not(.next):has(+ details) { display: inline; margin-right: .4rem; }
.findings p:not(.next) + details:not([open]) { display: inline-block; }
.place { font-weight: 650; }
.steps { text-align: right; }
.steps a { display: inline-block; padding: .15rem 0; }
.titled { display: flex; flex-wrap: wrap; gap: .4rem 1rem; align-items: center; justify-content: space-between; margin: 1.2rem 0 .5rem; }
.titled h2 { margin: 0; }
form { display: flex; gap: .4rem; }
input, button { min-width: 0; padding: .25rem .6rem; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: inherit; font: inherit; }
input { width: 15rem; }
::placeholder { color: var(--soft); }
button { flex: none; cursor: pointer; }
.halves { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 30rem), 1fr)); gap: 0 1.5rem; }
.facts { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .5rem 1.25rem; padding: .8rem 1rem; }
.facts dt { font-weight: 650; }
nav.cards { columns: 12rem; font-size: .875rem; }
.cards { margin-top: 1.5rem; columns: 19rem; column-gap: 1rem; }
.cards > * { margin-bottom: 1rem; padding: .7rem 1rem; break-inside: avoid; }
.cards h2 { margin: 0 0 .3rem; }
.cards dl > div { display: flex; gap: 1rem; justify-content: space-between; padding: .15rem 0; }
.cards dt { color: var(--soft); overflow-wrap: normal; }
.cards dd { font-variant-numeric: tabular-nums; text-align: right; }
.cards ul { padding: 0; list-style: none; }
#collectors { margin-top: .75rem; }
`;

const TABLES = `
.scroll { max-height: 88vh; overflow: auto; scroll-padding: 4rem 0 2.5rem 9rem; }
table { width: 100%; border-spacing: 0; font-size: .82rem; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .38rem; background: var(--card); text-align: right; white-space: nowrap; }
tbody tr + tr > *, tfoot tr > * { border-top: 1px solid var(--line); }
tbody tr:hover > * { background: var(--paper); }
thead, tfoot { position: sticky; z-index: 2; }
thead { top: 0; }
tfoot { bottom: 0; font-weight: 650; }
thead th { color: var(--soft); font-size: .75rem; font-weight: 500; }
thead tr:last-child th { border-bottom: 1px solid var(--line); }
thead a { color: inherit; }
[aria-sort] a { color: var(--ink); font-weight: 650; }
[aria-sort=ascending] a::after { content: ' ↑' / ''; }
[aria-sort=descending] a::after { content: ' ↓' / ''; }
.groups th { padding-bottom: 0; text-align: center; }
.groups span { display: block; border-bottom: 1px solid var(--line); }
tr > :first-child { position: sticky; left: 0; z-index: 1; padding-left: 1rem; text-align: left; }
tr > :last-child, tr > :has(+ .model) { padding-right: .8rem; }
tbody th { font-weight: 500; white-space: normal; }
tbody th > * { display: block; width: max-content; max-width: min(16rem, 28vw); }
.text { text-align: left; }
.status a { color: inherit; }
.status .badge { min-width: 4rem; text-align: center; }
.status .ok { min-width: 0; padding: 0; font-weight: 400; }
.status small { font-size: .75rem; }
:is(td, dd):is(.page, .warning) { color: var(--tone); font-weight: 650; }
.old { color: var(--soft); font-style: italic; }
.bar { display: block; width: 3rem; height: 3px; margin-left: auto; border-radius: 2px; background: var(--line); fill: var(--tone, var(--bar)); }
`;

const RUNBOOKS = `
.prose { max-width: 56rem; margin: 0 auto; font-size: .95rem; }
:is(.prose, #now, #runbook, article) > :is(p, ul, pre, .box) { margin: .7rem 0; }
.prose h2 { margin-top: 2rem; font-size: 1.2rem; }
.prose li + li { margin-top: .25rem; }
.prose .source, .prose .source li { margin-top: 0; }
.prose .next { margin-top: .4rem; color: inherit; }
pre { padding: .7rem .9rem; border-radius: 6px; background: var(--code); line-height: 1.5; }
pre code { padding: 0; }
article { margin: 1rem 0; padding: .2rem 1.1rem .4rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
article:target { border-color: var(--link); box-shadow: 0 0 0 1px var(--link); }
h3 { margin: .8rem 0; font-size: 1.05rem; }
`;

const NARROW = `
@media (48rem < width < 88rem) { .model { display: none; } }
.on-phones { display: none; margin: 0 0 .4rem; }
@media (max-width: 48rem) {
  .on-phones { display: block; }
  header nav, main, footer { padding-inline: .75rem; }
  h1 small, h2 small { display: block; margin: 0; }
  .findings > li, .facts { display: block; }
  .facts dd + dt { margin-top: .5rem; }
  .steps { text-align: left; }
  form, input { flex: auto; font-size: 1rem; }
  tr > :first-child { padding-left: .6rem; box-shadow: 1px 0 var(--line); }
}
`;

export const STYLE = [COLOURS, TEXT, BOXES, TABLES, RUNBOOKS, NARROW].join('');
