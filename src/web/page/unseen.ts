import { pauseFileOf } from '../../collectors/pause.js';
import { listed } from '../../system/format.js';
import { formatMoment } from '../../report/show/values.js';
import { placeName } from '../../report/show/cells.js';
import { describeUnseen, switchedOff } from '../../report/show/verdict.js';
import { fleetFacts } from '../../report/show/facts.js';
import { html, section, withCommands, type Content } from './html.js';
import { shellWord } from './markdown.js';
import type { View } from './view.js';

/** What should have been seen and was not, and how to end a pause. */
export function unseenSection(view: View): Content {
  const [pauses, unseen] = [describePauses(view), describeUnseen(view.audit)];
  if (pauses.length + unseen.length === 0) return undefined;
  return html`<section id="unseen">
    <h2><span class="unknown">Not seen</span> <small>More may be wrong here than the findings show.</small></h2>
    <ul class="box">
      ${[...pauses.map(withCommands), ...unseen].map((sentence) => html`<li>${sentence}</li>`)}
    </ul>
  </section>`;
}

function describePauses({ audit, snapshot }: View): string[] {
  return snapshot.roots.flatMap(({ name: root, pauseFile, pausedSince, profiles }) => {
    const shown = audit.profiles.filter((row) => row.root === root).map(({ profile }) => profile);
    const whole = snapshot.roots.length > 1 ? `the root ${root}` : 'every profile';
    const pauses = [
      { who: whole, since: pausedSince, file: pauseFile },
      ...profiles
        .filter(({ name }) => shown.includes(name))
        .map(({ name, pausedSince: since }) => ({
          who: placeName(audit, { root, profile: name }),
          since,
          file: pauseFileOf({ pauseFile }, { name }),
        })),
    ];
    return pauses.flatMap(({ who, since, file }) =>
      since === undefined || shown.length === 0
        ? []
        : `Reading was paused for ${who} ${formatMoment(since, audit.generated_at)}, so what is shown from a store is old. When the maintenance is over, run \`rm ${shellWord(file)}\`.`,
    );
  });
}

/** What is left out on purpose: collectors that are off, and folders that are not profiles. */
export function leftOutSection({ audit }: View): Content {
  const off = switchedOff(audit).map(({ what, flag }) => `${what} (\`${flag}\`)`);
  const ignored = fleetFacts(audit).find(({ label }) => label === 'Ignored');
  const items = [
    off.length > 0 && withCommands(`Off until you add the flag: ${listed(off)}.`),
    ignored && `Ignored folders: ${ignored.text}`,
    ...audit.notices,
    'Checks that need history, such as growth, are made by Prometheus and not here.',
  ];
  return section(
    'left-out',
    'Not looked at',
    html`<ul class="plain">
      ${items.map((item) => Boolean(item) && html`<li>${item}</li>`)}
    </ul>`,
  );
}
