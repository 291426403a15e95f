// A backtracking matcher that can be stopped, which the browser's own cannot. The browser still matches each single
// character, class and assertion, so only sequence, choice and repetition are done here.
import { type AST, RegExpParser } from '@eslint-community/regexpp';

/** The rest of the work, in a form that needs no call stack however long the text is. */
type Step = boolean | (() => Step);
type Next = (at: number, captures: Captures) => Step;

/** The latest first. An entry with no text unsets the groups within its node, as each repetition does. */
type Captures = { node: AST.Node; text?: string; earlier: Captures } | undefined;

export interface Pattern {
  tree: AST.Pattern;
  flags: string;
  /** By element: the expression that matches it alone. */
  atoms: Map<AST.Node, RegExp>;
}

export function parsePattern({ source, flags }: RegExp): Pattern {
  const modes = { unicode: flags === 'u', unicodeSets: flags === 'v' };
  return { tree: new RegExpParser().parsePattern(source, 0, source.length, modes), flags, atoms: new Map() };
}

export function atomOf({ atoms, flags }: Pattern, node: AST.Element, isBackward: boolean): RegExp {
  const known = atoms.get(node);
  if (known) return known;
  const hex = node.type === 'Character' && node.value.toString(16).padStart(4, '0');
  let source = hex ? (flags ? `\\u{${hex}}` : `\\u${hex}`) : node.raw;
  for (let outer: AST.Node | null = node; outer; outer = outer.parent) {
    if (outer.type === 'Group' && outer.modifiers) source = `(?${outer.modifiers.raw}:${source})`;
  }
  const atom = new RegExp(isBackward ? `(?<=(${source}))` : `(${source})`, `${flags}y`);
  atoms.set(node, atom);
  return atom;
}

function capturedBy(group: AST.Node, captures: Captures, count: () => void): string | undefined {
  for (let entry = captures; entry; entry = entry.earlier) {
    count();
    const { node, text } = entry;
    if (node === group || (text === undefined && node.start <= group.start && group.end <= node.end)) return text;
  }
  return undefined;
}

/** As `RegExp.test`. `count` is called for each step, and throws to end the search. */
export function search(pattern: Pattern, text: string, count: () => void): boolean {
  const refers = /\\[1-9k]/.test(pattern.tree.raw);
  let choices: Step[] = [];

  function run(first: Step): boolean {
    const outer = choices;
    choices = [];
    let step: Step | undefined = first;
    for (; step !== true && step !== undefined; step = step ? step() : choices.pop()) count();
    choices = outer;
    return step === true;
  }

  function either(first: Step, second: Step): Step {
    choices.push(second);
    return first;
  }

  function anyOf(
    options: AST.Alternative[],
    back: boolean,
    at: number,
    captures: Captures,
    next: Next,
    index = 0,
  ): Step {
    const elements = options[index]?.elements ?? [];
    const from =
      (done: number): Next =>
      (position, captured) => {
        const element = elements[back ? elements.length - 1 - done : done];
        return () => (element ? match(element, back, position, captured, from(done + 1)) : next(position, captured));
      };
    const first = from(0)(at, captures);
    return index + 1 < options.length
      ? either(first, () => anyOf(options, back, at, captures, next, index + 1))
      : first;
  }

  function repeat(node: AST.Quantifier, back: boolean, at: number, captures: Captures, next: Next, done = 0): Step {
    const stop: Step = () => next(at, captures);
    const again: Step = () =>
      match(node.element, back, at, refers ? { node, earlier: captures } : undefined, (position, captured) =>
        position === at && done >= node.min ? false : repeat(node, back, position, captured, next, done + 1),
      );
    if (done < node.min) return again;
    if (done >= node.max) return stop;
    return node.greedy ? either(again, stop) : either(stop, again);
  }

  function match(node: AST.Element, back: boolean, at: number, captures: Captures, next: Next): Step {
    const past = (matched: string): Step => next(at + (back ? -matched.length : matched.length), captures);
    if (node.type === 'Quantifier') return repeat(node, back, at, captures, next);
    if (node.type === 'Group' || (node.type === 'CapturingGroup' && !refers))
      return anyOf(node.alternatives, back, at, captures, next);
    if (node.type === 'CapturingGroup') {
      return anyOf(node.alternatives, back, at, captures, (end, earlier) =>
        next(end, { node, text: text.substring(at, end), earlier }),
      );
    }
    if (node.type === 'Backreference') {
      const texts = [node.resolved].flat().map((group) => capturedBy(group, captures, count));
      const wanted = texts.find(Boolean) ?? '';
      return (back ? text.endsWith(wanted, at) : text.startsWith(wanted, at)) && past(wanted);
    }
    if ('alternatives' in node) {
      let inner = captures;
      const keep: Next = (_end, captured) => ((inner = captured), true);
      const holds = run(() => anyOf(node.alternatives, node.kind === 'lookbehind', at, captures, keep));
      return holds !== node.negate && next(at, inner);
    }
    const atom = atomOf(pattern, node, back);
    atom.lastIndex = at;
    const matched = atom.exec(text)?.[1];
    return matched !== undefined && past(matched);
  }

  const [only, other] = pattern.tree.alternatives;
  const last = !other && only?.elements[0]?.raw === '^' ? 0 : text.length;
  for (let at = 0; at <= last; at += pattern.flags && (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1) {
    if (run(anyOf.bind(undefined, pattern.tree.alternatives, false, at, undefined, () => true))) return true;
  }
  return false;
}
