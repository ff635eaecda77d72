import QuickLRU from 'quick-lru';
import type { Policy } from '../../checks/policy.js';
import type { Snapshot } from '../../sampling/snapshot.js';
import type { PageName, Paths } from '../paths.js';
import { fleetPage } from './fleet-page.js';
import { frame, HEADERS, type Page } from './frame.js';
import { Links } from './links.js';
import { profilePage } from './profile-page.js';
import { runbooksPage } from './runbooks-page.js';
import { stepsPage } from './steps-page.js';
import { createView, type View } from './view.js';

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

const PAGES = { fleet: fleetPage, profile: profilePage, runbooks: stepsPage };

/** Judges each snapshot once, and renders each page of it once, however many people are watching. */
export class Site {
  private readonly links: Links;
  private readonly answers = new QuickLRU<string, Answer>({ maxSize: 8 });
  private view: View | undefined;

  constructor(
    paths: Paths,
    private readonly policy: Policy,
    private readonly takeSnapshot: () => Promise<Snapshot>,
  ) {
    this.links = new Links(paths);
  }

  async answer(name: PageName, query: URLSearchParams): Promise<Answer> {
    // The runbooks need no sample, so they open at once even while a home hangs.
    if (name === 'runbooks' && !query.has('alert')) return this.render(name, () => runbooksPage(this.policy));
    const view = this.viewOf(await this.takeSnapshot());
    return this.render(`${name}?${query.toString()}`, () => PAGES[name](view, query));
  }

  private viewOf(snapshot: Snapshot): View {
    if (this.view?.snapshot === snapshot) return this.view;
    this.answers.clear();
    return (this.view = createView(snapshot, this.policy, this.links));
  }

  private render(key: string, makePage: () => Page): Answer {
    const known = this.answers.get(key);
    if (known) return known;
    const page = makePage();
    const answer = { status: page.status ?? 200, headers: HEADERS, body: Buffer.from(frame(page, this.links).text) };
    this.answers.set(key, answer);
    return answer;
  }
}
