// Finds text that matches some patterns and not others, by reading all of them at once, a character at a time.
import { type AST, visitRegExpAST } from '@eslint-community/regexpp';
import { getOrCreate } from '../../common/maps.ts';
import { atomOf } from './matcher.ts';

/** What the rest of a text must be. `after` is what is left of that once a character has been read. */
interface Rest {
  id: number;
  mayEnd: (isStart: boolean) => boolean;
  after: (character: string, isStart: boolean) => Rest;
  join?: { kind: 'and' | 'or'; parts: Rest[] };
}

interface TextGoal {
  matching: AST.RegExpLiteral[];
  notMatching: AST.RegExpLiteral[];
  least: number;
  most: number;
  /** Has the last word, since backreferences, lookbehinds and word boundaries are only approximated. */
  fits: (text: string) => boolean;
  /** Called for each step, and throws to end the search. */
  count: () => void;
}

/** In order of preference: the plain ones, all of Latin, and some from other scripts and classes. */
const CHARACTERS = [
  ...Array.from('abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ'),
  ...Array.from({ length: 0x250 }, (_, code) => String.fromCodePoint((code + 0x20) % 0x250)),
  ...Array.from('\u0301\u2003\u2028\u2010\ufeffαЖж٣あ中€😀'),
];

function isOneOf(atom: RegExp, character: string): boolean {
  atom.lastIndex = 0;
  return atom.exec(character)?.[1] === character;
}

/** One character from each group that the patterns cannot tell apart. */
function alphabetOf(patterns: AST.RegExpLiteral[]): string[] {
  const characters = new Set(CHARACTERS);
  const atoms = new Map<string, RegExp>();
  const add = (node: AST.Node): void => {
    if (node.type === 'Character') {
      for (const step of [0, 1, -1]) characters.add(String.fromCodePoint((node.value + step + 0x110000) % 0x110000));
    }
    if (node.parent?.type !== 'Alternative' && node.parent?.type !== 'Quantifier') return;
    atoms.set(String(atomOf(node).ahead), atomOf(node).ahead);
  };
  const visitor = { onCharacterEnter: add, onCharacterSetEnter: add, onCharacterClassEnter: add };
  for (const pattern of patterns) visitRegExpAST(pattern, visitor);
  const groups = new Map<string, string>();
  for (const character of characters) {
    const signature = [...atoms.values()].map((atom) => Number(isOneOf(atom, character))).join('');
    getOrCreate(groups, signature, () => character);
  }
  return [...groups.values()];
}

/** With no text, `isExact` says whether it is certain that there is none. */
export function findText(goal: TextGoal): { text?: string; isExact: boolean } {
  let isExact = true;
  let ids = 0;
  const made = new Map<string, Rest>();
  const rest = (mayEnd: Rest['mayEnd'], after: Rest['after']): Rest => ({ id: ids++, mayEnd, after });
  const [anything, nothing] = [join('and', []), join('or', [])];
  const end = rest(anything.mayEnd, () => nothing);

  /** Equal joins are one object, which is what keeps the number of states finite. */
  function join(kind: 'and' | 'or', given: Rest[]): Rest {
    goal.count();
    const parts = [...new Set(given.flatMap((part) => (part.join?.kind === kind ? part.join.parts : part)))];
    const decisive = parts.length === 1 ? parts[0] : parts.find((part) => part.join?.parts.length === 0);
    if (decisive) return decisive;
    const mayEnd: Rest['mayEnd'] = (isStart) =>
      parts[kind === 'and' ? 'every' : 'some']((part) => part.mayEnd(isStart));
    const after: Rest['after'] = (character, isStart) => {
      const left = parts.map((part) => part.after(character, isStart));
      return join(kind, left);
    };
    const partIds = parts.map(({ id }) => id).sort((a, b) => a - b);
    return getOrCreate(made, `${kind} ${partIds.join()}`, () => ({ ...rest(mayEnd, after), join: { kind, parts } }));
  }

  function not(part: Rest): Rest {
    if (part === anything || part === nothing) return part === anything ? nothing : anything;
    const after: Rest['after'] = (character, isStart) => not(part.after(character, isStart));
    return getOrCreate(made, `not ${part.id}`, () => rest((isStart) => !part.mayEnd(isStart), after));
  }

  /** Made when it is first read. A loop that comes back to it without reading a character gains nothing. */
  function later(create: (itself: Rest) => Rest): Rest {
    let inner: Rest | undefined;
    let isEntered = false;
    const enter = <Answer>(ask: (part: Rest) => Answer, again: Answer): Answer => {
      goal.count();
      if (isEntered) return again;
      isEntered = true;
      const answer = ask((inner ??= create(itself)));
      isEntered = false;
      return answer;
    };
    const itself: Rest = rest(
      (isStart) => enter((part) => part.mayEnd(isStart), false),
      (character, isStart) => enter((part) => part.after(character, isStart), nothing),
    );
    return itself;
  }

  function oneOf({ alternatives }: Pick<AST.Group, 'alternatives'>, next: Rest): Rest {
    const ways = alternatives.map(({ elements }) => elements.reduceRight((then, node) => read(node, then), next));
    return join('or', ways);
  }

  function repeat(node: AST.Quantifier, next: Rest, done: number): Rest {
    if (done >= node.max) return next;
    return later((itself) => {
      const isLoop = done >= node.min && node.max === Infinity;
      const more = read(node.element, isLoop ? itself : repeat(node, next, done + 1));
      return done < node.min ? more : join('or', [next, more]);
    });
  }

  function read(node: AST.Element, next: Rest): Rest {
    if (node.type === 'Quantifier') return repeat(node, next, 0);
    if (node.type === 'Group' || node.type === 'CapturingGroup') return oneOf(node, next);
    if (node.type !== 'Assertion' && node.type !== 'Backreference') {
      return rest(nothing.mayEnd, (character) => (isOneOf(atomOf(node).ahead, character) ? next : nothing));
    }
    if (node.type === 'Assertion' && node.kind === 'end') return join('and', [end, next]);
    if (node.type === 'Assertion' && node.kind === 'start') {
      return rest(
        (isStart) => isStart && next.mayEnd(true),
        (character, isStart) => (isStart ? next.after(character, true) : nothing),
      );
    }
    if (node.type === 'Assertion' && node.kind === 'lookahead') {
      const ahead = oneOf(node, anything);
      return join('and', [node.negate ? not(ahead) : ahead, next]);
    }
    isExact = false;
    const group = node.type === 'Backreference' && [node.resolved].flat()[0];
    return group ? later(() => oneOf(group, next)) : next;
  }

  function compile({ pattern }: AST.RegExpLiteral): Rest {
    const here = oneOf(pattern, anything);
    if (pattern.alternatives.every(({ elements }) => elements[0]?.raw === '^')) return here;
    return later((itself) => join('or', [here, rest(nothing.mayEnd, () => itself)]));
  }

  const alphabet = alphabetOf([...goal.matching, ...goal.notMatching]);
  const first = join('and', [...goal.matching.map(compile), ...goal.notMatching.map(compile).map(not)]);
  // Depth first until the text is long enough, and then breadth first, so that it is no longer than it must be.
  const tooShort: { state: Rest; text: string; length: number }[] = [];
  const longEnough: typeof tooShort = [];
  (goal.least > 0 ? tooShort : longEnough).push({ state: first, text: '', length: 0 });
  const shortest = new Map<string, number>();
  for (let step; (step = longEnough.shift() ?? tooShort.pop());) {
    const { state, text } = step;
    if (step.length >= goal.least && state.mayEnd(text === '') && goal.fits(text)) return { text, isExact };
    const length = step.length + 1;
    const steps = alphabet.flatMap((character) => {
      const next = state.after(character, text === '');
      const key = `${next.id} ${Math.min(length, goal.least)}`;
      if (next === nothing || length > goal.most || (shortest.get(key) ?? Infinity) <= length) return [];
      shortest.set(key, length);
      return [{ state: next, text: text + character, length }];
    });
    if (length < goal.least) tooShort.push(...steps.reverse());
    else longEnough.push(...steps);
  }
  return { isExact };
}
