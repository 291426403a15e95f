const EXPRESSION = /\{([+#./;?&]?)([^}]*)\}/;

function escaped(literal: string): string {
  return literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** What `uri` fills a template's variables with, still percent-encoded. Undefined if it does not fit. */
export function variablesIn(template: string, uri: string): Record<string, string> | undefined {
  const parts = template.split(EXPRESSION);
  const names: string[] = [];
  let pattern = escaped(parts[0] ?? '');
  for (let index = 1; index < parts.length; index += 3) {
    const [operator = '', list = '', literal = ''] = parts.slice(index, index + 3);
    for (const [place, variable] of list.split(',').entries()) {
      const name = variable.replace(/\*$|:\d+$/, '');
      const before = place > 0 && !/[./]/.test(operator) ? ',' : operator.replace('+', '');
      const value = /[+#]/.test(operator) || variable.endsWith('*') ? '.+?' : '[^/?#]+?';
      names.push(name);
      pattern += /[?&;]/.test(operator) ? `(?:[?&;]${escaped(name)}=([^&;#]*))?` : `${escaped(before)}(${value})`;
    }
    pattern += escaped(literal);
  }
  const values = new RegExp(`^${pattern}$`).exec(uri)?.slice(1);
  const entries = names.map((name, index) => [name, values?.[index]]).filter(([, value]) => value !== undefined);
  return values && (Object.fromEntries(entries) as Record<string, string>);
}
