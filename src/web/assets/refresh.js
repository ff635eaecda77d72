/* global morphdom */

// This renders nothing itself: it asks for the same page again, with the search as typed.
const ANSWER_LIMIT_MS = 10000;
const TYPING_PAUSE_MS = 150;
const main = document.querySelector('main');
const unanswered = document.getElementById('unanswered');
let timer;
let lastRequest = 0;

function refreshIn(ms = 1000 * main.dataset.refreshSeconds) {
  clearTimeout(timer);
  timer = setTimeout(refresh, ms);
}

async function refresh() {
  const request = ++lastRequest;
  const { page, status } = await load().catch(() => ({}));
  if (request !== lastRequest) return;
  // A proxy's error page is no answer either.
  if (page?.querySelector('main[data-refresh-seconds]')) show(page);
  else showNoAnswer(status === 401 || status === 403);
  refreshIn();
}

async function load() {
  // A browser will not fetch an address that has a password in it.
  const address = location.origin + location.pathname + location.search;
  const response = await fetch(address, { signal: AbortSignal.timeout(ANSWER_LIMIT_MS) });
  return { status: response.status, page: new DOMParser().parseFromString(await response.text(), 'text/html') };
}

function show(page) {
  const restorePlace = savePlace();
  morphdom(main, page.querySelector('main'), {
    onBeforeElUpdated(shown, fresh) {
      if (shown.matches('details')) fresh.open = shown.open;
      return !shown.matches('input[type=search]') && !shown.isEqualNode(fresh);
    },
  });
  document.title = page.title;
  unanswered.textContent = '';
  restorePlace();
}

// An element that is moved loses its focus and scroll position, and a new finding pushes down all that is below it.
function savePlace() {
  const focused = document.activeElement;
  const boxes = [...main.querySelectorAll('.scroll')].map((box) => [box, box.scrollLeft, box.scrollTop]);
  const topOf = (element) => element.getBoundingClientRect().top;
  const inSight = [...main.querySelectorAll(':scope > [id]')].filter(
    (part) => scrollY > 0 && topOf(part) < innerHeight && part.getBoundingClientRect().bottom > 1,
  );
  const anchor = inSight.find((part) => part.contains(focused)) ?? inSight[0];
  const top = anchor && topOf(anchor);
  return () => {
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
    for (const [box, x, y] of boxes) box.scrollTo(x, y);
    if (anchor?.isConnected) scrollBy(0, topOf(anchor) - top);
  };
}

function showNoAnswer(isRefused) {
  const time = main.querySelector('time')?.textContent ?? 'an earlier time';
  const words = isRefused
    ? `The exporter no longer takes your login. Reload the page to sign in. This is what it read at ${time}.`
    : `The exporter is not answering. This is what it read at ${time}. Still trying.`;
  // A screen reader would say it again.
  if (unanswered.textContent !== words) unanswered.textContent = words;
  document.title = `${isRefused ? 'Signed out' : 'No answer'} · Hermes fleet`;
}

// The browser would go back to the top of the page as it was first loaded, and knows nothing of the table's box or of what was unfolded.
function rememberPlace() {
  const boxes = [...main.querySelectorAll('.scroll')].map((box) => [box.scrollLeft, box.scrollTop]);
  const unfolded = [...main.querySelectorAll('details[open]')].map(({ id }) => id);
  history.replaceState({ y: scrollY, boxes, unfolded }, '');
}

function returnToPlace() {
  const search = main.querySelector('input[type=search]');
  if (search) search.value = new URLSearchParams(location.search).get('q') ?? '';
  if (!history.state) return;
  for (const details of main.querySelectorAll('details')) details.open = history.state.unfolded.includes(details.id);
  main
    .querySelectorAll('.scroll')
    .forEach((box, position) => box.scrollTo(...(history.state.boxes[position] ?? [0, 0])));
  scrollTo(0, history.state.y);
}

// navigator.clipboard is missing on a plain http:// address of the network.
function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
}

main.addEventListener('click', ({ target }) => {
  if (target.closest('a')) rememberPlace();
  if (target.matches('.copy')) copy(target);
});
addEventListener('pageshow', returnToPlace);

main.addEventListener('input', ({ target }) => {
  history.replaceState(null, '', '?' + new URLSearchParams(new FormData(target.form)));
  refreshIn(TYPING_PAUSE_MS);
});
// Timers sleep with a laptop, or in a hidden tab.
document.addEventListener('visibilitychange', () => document.hidden || refreshIn(0));
refreshIn();
