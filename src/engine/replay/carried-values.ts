// Finds the arguments of a recording that came from the page, such as a new ticket's id.
import { formatPath } from '../../common/diff-words.ts';
import { dig, digText, membersOf, type Path, scalarText } from '../../common/json.ts';
import { wordsOfName } from '../../common/secret-names.ts';
import type { CallRow } from '../model/types.ts';
import type { ReplayChoices } from '../recording/format.ts';
import { objectsIn } from '../schema/source.ts';
import { atAnyIndex } from './differences.ts';
import { callOutcome, rowsBefore, valueIn } from './outcome.ts';
import { isIdKey, isInList, isSmall, isUsable, lastKey, leavesOf, mapLeaves, splitWords, UUID } from './values.ts';

/** The places that are remembered for one value, and the longest text that is searched word by word. */
const KEPT_SOURCES = 20;
const SEARCHED_LENGTH = 100_000;
/** The place of a step's address. No argument's path is written with a space. */
const ADDRESS = 'page address';

type Held = { uri: string; value: unknown };

/** Where the page showed a value: in a step's outcome, or in a resource that it `held` as the step began. */
export interface ValueSource {
  step: number;
  /** The tool that gave it. */
  by?: string;
  held?: Held;
  path: Path;
  value: unknown;
  /** For one word of a text, the words before it. */
  lead?: string;
}

/** An argument, a word of one, or a part of a step's address. */
interface Argument {
  text: string;
  place: string;
  /** Its key, or the word before it. */
  name: string;
}

export interface CarriedValue extends Argument {
  /** Its key in `ReplayChoices.arguments`. */
  choice: string;
  /** The step takes it as an id. */
  isId: boolean;
  /** Several, if a small number could be from any. They have to agree. */
  sources: ValueSource[];
  /** `equal`: it may merely be equal, as a quantity of 2 is to an id of 2. `held`: the page's state may have moved on to another thing. */
  doubt?: 'equal' | 'held';
}

export interface TracedCall {
  call: CallRow;
  /** Where the top page was when the call began. */
  url: string;
  /** Its input, and its page's address after the host. */
  sent: { input: unknown; address: string };
  /** What it sends that the page had given before. */
  carried: CarriedValue[];
}

type Replace<Found> = (found: Found, leaf: unknown) => unknown;

/** A copy of what a step sends, with each argument for which `replace` gives a value replaced. */
function mapArguments<Sent>(sent: Sent, replace: Replace<Argument>): Sent {
  return mapLeaves(sent, (leaf, path, isKey) => {
    const text = scalarText(leaf) ?? '';
    if (!isUsable(text) || (isKey && !/\d/.test(text))) return leaf;
    const place = path[0] === 'input' ? formatPath(path.slice(1)) : ADDRESS;
    const whole = replace({ text, place, name: lastKey(path) }, leaf);
    const words = typeof leaf === 'string' && leaf.length <= SEARCHED_LENGTH ? splitWords(leaf) : [];
    if (whole !== undefined || words.length < 3 || words[1] === leaf) return whole ?? leaf;
    // In "Add 2 to /orders/2", only the second may be an id.
    const mayBeId = (word: string, at: number): boolean =>
      /\d/.test(word) && (!isSmall(word) || /[/=#]$|":\s*"?$/.test(words[at - 1] ?? ''));
    const swap = (word: string, at: number): unknown => replace({ text: word, place, name: words[at - 2] ?? '' }, word);
    return words.map((word, at) => (mayBeId(word, at) ? (scalarText(swap(word, at)) ?? word) : word)).join('');
  }) as Sent;
}

/** As `mapArguments`, for the step's carried values that the person has not switched off. */
export function mapCarried<Sent>(
  sent: Sent,
  step: TracedCall,
  choices: ReplayChoices,
  replace: Replace<CarriedValue>,
): Sent {
  return mapArguments(sent, ({ place, text }, leaf) => {
    const value = step.carried.find((each) => each.place === place && each.text === text);
    return value && chosenFor(value, choices) !== false ? replace(value, leaf) : undefined;
  });
}

function nounsOf(...names: unknown[]): string[] {
  return wordsOfName(names.join(' '))
    .split(' ')
    .flatMap((word) => (word.length < 3 || isIdKey(word) ? [] : word.replace(/s$/, '')));
}

/** Whether an argument may have come from there. A plain word in a list is too common to tell, and so is a small number. */
function isLikelySource({ held, path, lead }: ValueSource, { text, name, place }: Argument, isId: boolean): boolean {
  const [isAtId, isListed] = [isIdKey(lastKey(path)), isInList(path)];
  if (held && place === ADDRESS) return false;
  if (held) return isSmall(text) ? isId && isAtId : (isId || isAtId) && (!isListed || /\d/.test(text));
  if (!isSmall(text)) return isId || isAtId || !isListed || /\d/.test(text);
  const isBare = lead !== undefined || path.length === 1 || typeof path.at(-1) === 'number';
  return isAtId || (isId && isBare) || (lastKey(path) === name && !isListed);
}

type Traced = Pick<CarriedValue, 'sources' | 'doubt' | 'isId'>;

/** Which of the places that showed an argument's value it came from. Undefined if it is the caller's own. */
function trace(argument: Argument, shown: ValueSource[], tool: string, schema: unknown): Traced | undefined {
  const { text, name, place } = argument;
  const description = digText(schema, 'description') ?? '';
  const own = nounsOf(name);
  const isNamedInText = shown.some(({ lead }) => own.includes(nounsOf(lead).at(-1) ?? ''));
  const isId = isIdKey(name) || place === ADDRESS || / ids? /.test(wordsOfName(description)) || isNamedInText;
  const likely = shown.filter((source) => isLikelySource(source, argument, isId));
  // `taskId: 1` is the task's id, and not that of the project which also has 1.
  const wanted = [...(own.length > 0 ? own : nounsOf(tool)), ...(isId ? nounsOf(description) : [])];
  const scores = likely.map(
    ({ by, path, lead }) => new Set(nounsOf(by, ...path.slice(1), lead).filter((noun) => wanted.includes(noun))).size,
  );
  const best = Math.max(...scores);
  const tied = likely.filter((_, at) => scores[at] === best);
  const atIds = tied.filter(({ path }) => isIdKey(lastKey(path)));
  const sources = !isSmall(text) ? likely.slice(0, 1) : atIds.length > 0 ? atIds : tied;
  const [first] = sources;
  if (first?.held && !isInList(first.path)) return { isId, sources, doubt: 'held' };
  if (first && (!isSmall(text) || best > 0 || own.length === 0)) return { isId, sources };
  const isAmount = !isId && ['minimum', 'maximum', 'default'].some((keyword) => dig(schema, keyword) !== undefined);
  const unlisted = shown.filter(({ held, path }) => !held && !isInList(path) && place !== ADDRESS);
  const equal = first ? sources : unlisted.slice(-1);
  return isAmount || equal.length === 0 ? undefined : { isId, sources: equal, doubt: 'equal' };
}

/** By the text of every argument: where the page has shown it so far. */
type Shown = Map<string, ValueSource[]>;

function noteSources(shown: Shown, value: unknown, from: Omit<ValueSource, 'value'>, before?: unknown): void {
  const known = new Set(leavesOf(before).map(({ key, text }) => `${key} ${text}`));
  for (const { leaf, text, path, key } of leavesOf(value)) {
    const note = (found: unknown, lead?: string): void => {
      const sources = shown.get(scalarText(found) ?? '');
      // The first place shows where it came from, and the latest what a small number stands for now.
      if (sources?.length === KEPT_SOURCES) sources.splice(1, 1);
      sources?.push({ ...from, path: [...from.path, ...path], value: found, lead });
    };
    if (known.has(`${key} ${text}`)) continue;
    const isCount = isSmall(text) && isInList(path.slice(0, -1)) && !isIdKey(key);
    if (!isCount) note(leaf);
    const words = !from.held && typeof leaf === 'string' && leaf.length <= SEARCHED_LENGTH ? splitWords(leaf) : [];
    for (const [at, word] of words.entries()) {
      if (word !== leaf && /\d/.test(word)) note(word, words.slice(Math.max(at - 4, 0), at).join(''));
    }
  }
}

/** Fills in each step's `carried`. */
export function findCarriedValues(steps: readonly TracedCall[]): void {
  const shown: Shown = new Map();
  /** Arguments that came from nowhere. The page may repeat them, but they are the caller's own. */
  const own = new Set<string>();
  const searched = new Set<unknown>();
  for (const { sent } of steps) mapArguments(sent, ({ text }) => void shown.set(text, []));

  for (const [step, { call, url, sent, carried }] of steps.entries()) {
    // Of two members with one name, the outer counts.
    const schemas = objectsIn(call.tool?.inputSchema).reverse();
    const members = new Map(schemas.flatMap(({ properties }) => Object.entries(membersOf(properties))));
    const choices = new Set(schemas.flatMap((schema) => [schema['enum'], schema['const']].flat()));
    const before = rowsBefore(call);
    for (const [uri, row] of before) {
      const value = searched.has(row) ? undefined : valueIn(row);
      searched.add(row);
      noteSources(shown, value, { step, path: ['resources', uri], held: { uri, value } });
    }
    const found: CarriedValue[] = [];
    mapArguments(sent, (argument, leaf) => {
      const { text, name, place } = argument;
      const identity = isSmall(text) ? `${call.name} ${name} ${text}` : text;
      if (choices.has(leaf) || own.has(identity) || (place === ADDRESS && !/\d/.test(text))) return undefined;
      const [given, held] = [false, true].map((isHeld) => {
        const sources = shown.get(text)?.filter((source) => isHeld === 'held' in source) ?? [];
        return trace(argument, sources, call.name, members.get(name));
      });
      const traced = given?.doubt && held && !held.doubt ? held : (given ?? held);
      if (traced) found.push({ ...argument, ...traced, choice: `${call.name} ${place} ${text}` });
      else if (!isSmall(text) || place !== ADDRESS) own.add(identity);
      return traced && leaf;
    });
    const { result, resources, page } = callOutcome(call);
    const note = (value: unknown, path: Path, old?: unknown): void =>
      noteSources(shown, value, { step, by: call.name, path }, old);
    note(result, ['result']);
    // Of a new address, only the words with digits that the old one lacked.
    const old = new Set(splitWords(url));
    splitWords(page?.url ?? '').forEach((word, at, words) => {
      if (/\d/.test(word) && !old.has(word)) note(`${words[at - 2]}/${word}`, ['page', 'url']);
    });
    for (const [uri, value] of Object.entries(resources)) note(value, ['resources', uri], valueIn(before.get(uri)));
    // A call that takes an id under its own name does not take it under another too.
    const isSure = (text: string): boolean => found.some((other) => other.text === text && !other.doubt);
    carried.push(...found.filter(({ doubt, text, place }) => doubt !== 'equal' || place === ADDRESS || !isSure(text)));
  }
}

/** Undefined unless the person has said whether it is carried. */
export function chosenFor({ choice, text }: CarriedValue, choices: ReplayChoices): boolean | undefined {
  return choices.arguments?.[choice] ?? (choices.uncarried?.includes(text) ? false : undefined);
}

/** Whether a new value for it would be a guess. On a page that has just loaded, a UUID under the same name is none. */
export function isDoubtful(carried: CarriedValue, choices: ReplayChoices, isFreshPage: boolean): boolean {
  const { doubt, name, text, sources } = carried;
  const isRenewed = isFreshPage && UUID.test(text) && name !== 'id' && name === lastKey(sources[0]?.path ?? []);
  return doubt !== undefined && !isRenewed && !chosenFor(carried, choices);
}

/** Such as `result.id of step 1`. */
export function describeSource({ sources: [source] }: CarriedValue): string {
  return source ? `${atAnyIndex(source.path)}${source.held ? '' : ` of step ${source.step + 1}`}` : '';
}

type Taken = { sources: ValueSource[]; held: Set<Held>; passedOn: Record<string, boolean> };

/** What the steps take from one of them: the sources, the resources among those, and `Expected.passedOn`. */
export function takenFrom(step: number, steps: readonly TracedCall[], choices: ReplayChoices): Taken {
  const [sources, passedOn] = [new Set<ValueSource>(), {} as Taken['passedOn']];
  for (const value of steps.flatMap(({ carried }) => carried).filter((each) => chosenFor(each, choices) !== false)) {
    for (const source of value.sources.filter((each) => each.step === step)) {
      sources.add(source);
      if (!value.doubt && !source.held) passedOn[`${atAnyIndex(source.path)} ${value.text}`] ||= value.isId;
    }
  }
  return { sources: [...sources], held: new Set([...sources].flatMap(({ held }) => held ?? [])), passedOn };
}
