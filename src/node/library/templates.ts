import { escapeRegExp } from '../../common/escapes.ts';
import { matches } from '../../engine/schema/patterns.ts';

const EXPRESSION = /\{([+#./;?&]?)([^}]*)\}/;
const MATCH_STEPS = 1_000_000;

/** What `uri` fills a template's variables with, still percent-encoded. Undefined if it does not fit. */
export function variablesIn(template: string, uri: string): Record<string, string> | undefined {
  const parts = template.split(EXPRESSION);
  const names: string[] = [];
  let pattern = escapeRegExp(parts[0] ?? '');
  for (let index = 1; index < parts.length; index += 3) {
    const [operator = '', list = '', literal = ''] = parts.slice(index, index + 3);
    for (const [place, variable] of list.split(',').entries()) {
      const name = variable.replace(/\*$|:\d+$/, '');
      const before = place > 0 && !/[./]/.test(operator) ? ',' : operator.replace('+', '');
      const value = /[+#]/.test(operator) || variable.endsWith('*') ? '.+?' : '[^/?#]+?';
      names.push(name);
      pattern += /[?&;]/.test(operator)
        ? `(?:[?&;]${escapeRegExp(name)}=([^&;#]*))?`
        : `${escapeRegExp(before)}(${value})`;
    }
    pattern += escapeRegExp(literal);
  }
  // The page wrote the template, so a match is first tried with a limit on its time.
  if (!matches(`^${pattern}$`, uri, { steps: MATCH_STEPS })) return undefined;
  const values = new RegExp(`^${pattern}$`).exec(uri)?.slice(1);
  const entries = names.map((name, index) => [name, values?.[index]]).filter(([, value]) => value !== undefined);
  return values && (Object.fromEntries(entries) as Record<string, string>);
}
