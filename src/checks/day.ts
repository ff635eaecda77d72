const MONTHS = [
  'january',
  'february',
  'march',
  'april',
  'may',
  'june',
  'july',
  'august',
  'september',
  'october',
  'november',
  'december',
];

/** 03/01/2027 is not among them, since it is a different day on each side of the Atlantic. */
const FORMS = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?:[t ]\d\d:\d\d.*)?$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th)?[ -](?<month>[a-z]{3,})\.?,?[ -](?<year>\d{4})$/,
  /^(?<month>[a-z]{3,})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/,
];

/** A day as people write it, and the moment at which it ends in local time. */
export function parseDay(typed: string): { day: string; endsAt: number } | undefined {
  const found = FORMS.map((form) => form.exec(typed.toLowerCase())?.groups).find(Boolean);
  if (!found) return undefined;
  const { month: name = '' } = found;
  const month = /\d/.test(name) ? Number(name) - 1 : MONTHS.findIndex((full) => full.startsWith(name));
  const [year, day] = [Number(found.year), Number(found.day)];
  const date = new Date(Date.UTC(year, month, day));
  if (date.getUTCMonth() !== month) return undefined;
  return { day: date.toISOString().slice(0, 10), endsAt: new Date(year, month, day + 1).getTime() / 1000 };
}
