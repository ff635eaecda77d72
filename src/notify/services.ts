import { plainText, type Phrase } from '../system/phrase.js';
import type { Layout, Message } from './message.js';

/** What each service wants. None gets a mode of markup that it can be spared. */

export interface Post {
  url: URL;
  /** An object is sent as JSON. */
  body: string | object;
  headers?: Record<string, string>;
}

export interface Service extends Layout {
  name: string;
  host?: RegExp;
  /** The parameters that its URL must have. */
  needs?: string[];
  /** `url` is a copy, and may be changed. */
  post: (url: URL, message: Message) => Post;
}

/** For a page, for the test message, and for all else. */
function byUrgency<T>({ severity }: Message, urgent: T, usual: T, quiet: T): T {
  return severity === 'page' ? urgent : severity === 'test' ? usual : quiet;
}

function endingIn(url: URL, last: string): URL {
  url.pathname = url.pathname.replace(new RegExp(`(/${last})?/*$`), `/${last}`);
  return url;
}

/** Takes the parameters off a URL, for the body. */
function takeParameters(url: URL): Record<string, string> {
  const parameters = Object.fromEntries(url.searchParams);
  url.search = '';
  return parameters;
}

const DISCORD_FLAGS = { noPreviews: 4, silent: 4096 };
const inMarkdown = (phrase: Phrase): string =>
  plainText(phrase.map((part) => (typeof part === 'string' ? part.replace(/[\\*_~`|>#[]/g, '\\$&') : part)));

export const SERVICES: Service[] = [
  {
    name: 'ntfy',
    host: /^ntfy\.sh$/,
    limit: 4000,
    post: (url, message) => ({
      url,
      body: message.body,
      headers: {
        // A header holds only ASCII.
        Title: message.title.replace(/^.*[^ -~].*$/, (all) => `=?UTF-8?B?${Buffer.from(all).toString('base64')}?=`),
        Priority: byUrgency(message, '5', '3', '2'),
      },
    }),
  },
  {
    name: 'telegram',
    host: /^api\.telegram\.org$/,
    needs: ['chat_id'],
    limit: 4000,
    post: (url, message) => ({
      body: {
        ...takeParameters(url),
        parse_mode: undefined,
        text: message.text,
        disable_notification: byUrgency(message, false, false, true),
      },
      url: endingIn(url, 'sendMessage'),
    }),
  },
  {
    name: 'discord',
    host: /^(?:\w+\.)?discord(?:app)?\.com$/,
    limit: 2000,
    write: inMarkdown,
    post(url: URL, message: Message): Post {
      url.pathname = url.pathname.replace(/\/slack$/, '');
      // Without this, a message that is dropped gives no error.
      url.searchParams.set('wait', 'true');
      const flags = DISCORD_FLAGS.noPreviews + byUrgency(message, 0, 0, DISCORD_FLAGS.silent);
      return { url, body: { content: message.text, allowed_mentions: { parse: [] }, flags } };
    },
  },
  {
    name: 'slack',
    host: /^hooks\.slack\.com$/,
    limit: 4000,
    write: (phrase) => plainText(phrase).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    post: (url, { text }) => ({ url, body: { text, mrkdwn: false } }),
  },
  {
    name: 'gotify',
    limit: 4000,
    post: (url, message) => ({
      url: endingIn(url, 'message'),
      body: { title: message.title, message: message.body, priority: byUrgency(message, 8, 5, 2) },
    }),
  },
  {
    name: 'pushover',
    host: /^api\.pushover\.net$/,
    needs: ['token', 'user'],
    limit: 1024,
    post(url: URL, message: Message): Post {
      const { title, body } = message;
      const parameters = takeParameters(url);
      if (url.pathname === '/') url.pathname = '/1/messages.json';
      return {
        url,
        body: { ...parameters, html: undefined, title, message: body, priority: byUrgency(message, 1, 0, -1) },
      };
    },
  },
];

/** For any other URL. */
const WEBHOOK: Service = {
  name: 'url',
  limit: 3400,
  post: (url, { text, title, severity, findings }) => ({ url, body: { text, title, severity, findings } }),
};

export interface Destination {
  service: Service;
  url: string;
}

/** The service that a URL's prefix or host names. A string says what is wrong, and quotes nothing of the URL. */
export function parseDestination(typed: string): Destination | string {
  const [, prefix, address = typed] = /^(\w+)\+(.*)$/s.exec(typed) ?? [];
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return 'expected an http or https URL';
  const service = SERVICES.find(({ name, host }) =>
    prefix ? name === prefix.toLowerCase() : host?.test(url.hostname),
  );
  if (prefix && !service) return `expected a prefix of ${SERVICES.map(({ name }) => `${name}+`).join(', ')}, or none`;
  const lacking = service?.needs?.filter((name) => !url.searchParams.get(name)) ?? [];
  if (lacking.length > 0) return `a URL of ${service?.name} needs ?${lacking.map((name) => `${name}=...`).join('&')}`;
  if (service?.name === 'ntfy' && url.pathname === '/') return 'a URL of ntfy needs a topic after its host';
  return { service: service ?? WEBHOOK, url: address };
}
