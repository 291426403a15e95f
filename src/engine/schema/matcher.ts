// A backtracking matcher that can be stopped, which the browser's own cannot. The browser still matches each single
// character, class and assertion, so only sequence, choice and repetition are done here.
import type { AST } from '@eslint-community/regexpp';
import { memoize } from '../../common/maps.ts';

/** The rest of the work, in a form that needs no call stack however long the text is. */
type Step = boolean | (() => Step);
type Next = (at: number, captures: Captures) => Step;
type Choice = Pick<AST.Group, 'alternatives'>;

/** The latest first. An entry with no text unsets the groups within its node, as each repetition does. */
type Captures = { node: AST.Node; text?: string; earlier: Captures } | undefined;

/** The expressions that match one element alone, just after a place in a text and just before it. */
export const atomOf = memoize((node: AST.Node): { ahead: RegExp; behind: RegExp } => {
  const ancestors = [node];
  for (const { parent } of ancestors) if (parent) ancestors.push(parent);
  const flags = (ancestors.at(-1) as AST.RegExpLiteral).flags.raw;
  const hex = node.type === 'Character' && node.value.toString(16).padStart(4, '0');
  let source = hex ? (flags ? `\\u{${hex}}` : `\\u${hex}`) : node.raw;
  for (const outer of ancestors) {
    if (outer.type === 'Group' && outer.modifiers) source = `(?${outer.modifiers.raw}:${source})`;
  }
  return { ahead: new RegExp(`(${source})`, `${flags}y`), behind: new RegExp(`(?<=(${source}))`, `${flags}y`) };
});

function capturedBy(group: AST.Node, captures: Captures, count: () => void): string | undefined {
  for (let entry = captures; entry; entry = entry.earlier) {
    count();
    const { node, text } = entry;
    if (node === group || (text === undefined && node.start <= group.start && group.end <= node.end)) return text;
  }
  return undefined;
}

/** As `RegExp.test`. `count` is called for each step, and throws to end the search. */
export function search({ pattern, flags }: AST.RegExpLiteral, text: string, count: () => void): boolean {
  const refers = /\\[1-9k]/.test(pattern.raw);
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

  function anyOf({ alternatives }: Choice, back: boolean, at: number, captures: Captures, next: Next, index = 0): Step {
    const elements = alternatives[index]?.elements ?? [];
    const from = (done: number, position: number, captured: Captures): Step => {
      const element = elements[back ? elements.length - 1 - done : done];
      if (!element) return () => next(position, captured);
      return () => match(element, back, position, captured, (end, later) => from(done + 1, end, later));
    };
    const others: Step = () => anyOf({ alternatives }, back, at, captures, next, index + 1);
    return index + 1 < alternatives.length ? either(from(0, at, captures), others) : from(0, at, captures);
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
    if (node.type === 'Group' || node.type === 'CapturingGroup') {
      const capture: Next = (end, earlier) => next(end, { node, text: text.substring(at, end), earlier });
      return anyOf(node, back, at, captures, node.type === 'CapturingGroup' && refers ? capture : next);
    }
    if (node.type === 'Backreference') {
      const texts = [node.resolved].flat().map((group) => capturedBy(group, captures, count));
      const wanted = texts.find(Boolean) ?? '';
      return (back ? text.endsWith(wanted, at) : text.startsWith(wanted, at)) && past(wanted);
    }
    if ('alternatives' in node) {
      let inner = captures;
      const keep: Next = (_end, captured) => ((inner = captured), true);
      const holds = run(() => anyOf(node, node.kind === 'lookbehind', at, captures, keep));
      return holds !== node.negate && next(at, inner);
    }
    const atom = atomOf(node)[back ? 'behind' : 'ahead'];
    atom.lastIndex = at;
    const matched = atom.exec(text)?.[1];
    return matched !== undefined && past(matched);
  }

  const [only, other] = pattern.alternatives;
  const last = !other && only?.elements[0]?.raw === '^' ? 0 : text.length;
  for (let at = 0; at <= last; at += flags.raw && (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1) {
    if (run(() => anyOf(pattern, false, at, undefined, () => true))) return true;
  }
  return false;
}
