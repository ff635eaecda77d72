import type { Matchers } from '../../src/checks/catalogue/language/expression.js';

/** Label matchers, as Prometheus and Alertmanager read them. */

export function printMatchers(matchers: Matchers): string[] {
  return Object.entries(matchers).map(([label, wanted]) => {
    const isNegated = typeof wanted === 'object' && 'not' in wanted;
    const values = isNegated ? wanted.not : wanted;
    if (typeof values === 'string') return `${label}${isNegated ? '!=' : '='}${JSON.stringify(values)}`;
    return `${label}${isNegated ? '!~' : '=~'}"${values.join('|')}"`;
  });
}

export function selector(name: string, matchers: string[]): string {
  return matchers.length > 0 ? `${name}{${matchers.join(', ')}}` : name;
}
