import { writeExact } from '../../common/exact-json.ts';
import { dig, parseJson } from '../../common/json.ts';
import type { ReplayChoices } from '../recording/format.ts';
import { afterHost, webUrl } from './addresses.ts';
import { CarriedValues, type CarriedValue, isIdentifier, isOneOfMany, nounsOf } from './carried-values.ts';
import { ExpectedChanges, changesBetween, patternsFor } from './differences.ts';
import { code, hasCode, isPlainKey, literal } from './literal.ts';
import { addGiven, type CallOutcome, recordedOutcome, valueBefore } from './outcome.ts';
import { type ReplayStep, usesNative } from './steps.ts';
import playwright from './templates/playwright.js.txt?raw';
import puppeteer from './templates/puppeteer.js.txt?raw';
import type { Expected } from './test-steps.ts';
import { isGenerated, isTime, mapLeaves, splitWords } from './values.ts';

const INDENT = '  ';
/** A resource's value up to this long is written whole. */
const SHORT_VALUE = 100;

/** Writes the statements of a test. Whatever came from the page goes into them only as a literal. */
export class TestBody {
  readonly lines: string[] = [];
  readonly #steps: readonly ReplayStep[];
  readonly #choices: ReplayChoices;
  readonly #carriedValues: CarriedValues;
  readonly #variables = new Map<CarriedValue, string>();
  readonly #names = new Set(['anyId']);
  readonly #given = new Set<string>();

  constructor(steps: readonly ReplayStep[], choices: ReplayChoices) {
    this.#steps = steps;
    this.#choices = choices;
    this.#carriedValues = new CarriedValues(steps);
    steps.forEach((step, index) => this.#write(step, index));
  }

  #add(statement: string): void {
    this.lines.push(INDENT + statement);
  }

  #write(step: ReplayStep, index: number): void {
    const { call, input, obstacle } = step;
    if (index > 0) this.lines.push('');
    this.#arrive(step, index);
    if (obstacle)
      return this.#add(`throw new Error(${literal(`${call.name}: ${obstacle} Write this step by hand.`)});`);
    for (const carry of this.#carriesFrom(index, true)) {
      const uri = String(carry.path[1]);
      this.#declare(carry, `(await steps.read(${literal(uri)}))`, valueBefore(call, uri), 2);
    }
    addGiven(this.#given, input);
    const outcome = recordedOutcome(step);
    const made = this.#carriesFrom(index, false);
    const kept = made.length > 0 ? `step${index + 1}` : undefined;
    const start = `${kept ? `const ${kept} = ` : ''}await steps.call(${literal(call.name)}, `;
    const given = literal(
      this.#withVariables(parseJson(input), index, this.#carriedValues.usedBy(index)),
      INDENT,
      start.length,
    );
    const column = `${INDENT}${start}${given}, );`.split('\n').at(-1)?.length;
    const expected = literal(this.#expected(step, index, outcome), INDENT, column);
    this.#add(`${start}${given}${expected === '{}' ? '' : `, ${expected}`});`);
    for (const carry of made) this.#declare(carry, kept ?? '', outcome, 0);
  }

  /** A page of the site where the steps began is given by its path, so that BASE_URL can move the test. */
  #arrive({ url, arrival }: ReplayStep, index: number): void {
    const parsed = webUrl(url);
    if (!parsed || (index > 0 && !arrival)) return;
    const address = parsed.origin === webUrl(this.#steps[0]?.url ?? '')?.origin ? afterHost(parsed) : parsed.href;
    const method = index === 0 || arrival === 'load' ? 'open' : 'route';
    this.#add(`await steps.${method}(${literal(this.#withVariables(address, index))});`);
    if (index === 0) this.lines.push('');
  }

  #carriesFrom(index: number, isHeld: boolean): CarriedValue[] {
    return this.#carriedValues.from(index, isHeld).filter(({ text }) => !this.#choices.uncarried?.includes(text));
  }

  /** `root` is the code for `holder`, in which the carry's path applies from `depth` on. */
  #declare(carry: CarriedValue, root: string, holder: unknown, depth: number): void {
    let [expression, value] = [root, holder];
    for (const step of carry.path.slice(depth)) {
      if (typeof step === 'string' && isOneOfMany(step, carry)) {
        expression = `Object.values(${expression})[${Object.keys(value ?? {}).indexOf(step)}]`;
      } else expression += typeof step === 'string' && isPlainKey(step) ? `.${step}` : `[${literal(step)}]`;
      value = dig(value, step);
    }
    const name = this.#nameFor(carry);
    this.#variables.set(carry, name);
    this.#add(
      `const ${name} = ${carry.lead === undefined ? expression : `wordAfter(${expression}, ${literal(carry.lead)})`};`,
    );
  }

  /** Such as `ticketId`. Its ending keeps it apart from JavaScript's own words. */
  #nameFor({ uses, step, path, isHeld }: CarriedValue): string {
    const key = uses[0]?.path.findLast((part) => typeof part === 'string') ?? '';
    const toolOf = (index = 0): string => this.#steps[index]?.call.name ?? '';
    const maker = nounsOf([isHeld ? '' : toolOf(step), ...path.slice(1)].join(' '));
    const user = nounsOf(toolOf(uses[0]?.step));
    const stem = /^ids?$/.test(key) ? `${user.findLast((noun) => maker.includes(noun)) ?? 'item'}Id` : key;
    const camel = stem.replace(/[_-]([a-z])/g, (_, letter: string) => letter.toUpperCase());
    const base = /^[a-z][A-Za-z\d]{0,30}$/.test(camel) ? camel.replace(/(?<!Id)$/, 'Value') : 'carriedValue';
    let name = base;
    for (let count = 2; this.#names.has(name); count++) name = `${base}${count}`;
    this.#names.add(name);
    return name;
  }

  /** With `among`, only those carries are replaced. A value that this very step gives may be any id. */
  #withVariables(value: unknown, index: number, among?: CarriedValue[]): unknown {
    return this.#carriedValues.substitute(value, index, (carry, leaf) => {
      const name = this.#variables.get(carry);
      if (!(among?.includes(carry) ?? isIdentifier(carry))) return undefined;
      if (!name) return this.#carriesFrom(index, false).includes(carry) ? code('anyId') : undefined;
      return code(
        typeof leaf === typeof carry.value ? name : `${typeof leaf === 'string' ? 'String' : 'Number'}(${name})`,
      );
    });
  }

  /** The value as the test expects it: with variables, and with a word for each timestamp and generated id. */
  #open(value: unknown, index: number): unknown {
    const kindOf = (word: unknown, key: string): unknown => {
      if (this.#given.has(String(word))) return word;
      return isTime(word, key) ? code('anyTime') : isGenerated(word, key) ? code('anyId') : word;
    };
    return mapLeaves(this.#withVariables(value, index), (leaf, key, isKey) => {
      // Two keys must not become one. They are compared by kind as they are.
      if (isKey || (typeof leaf === 'string' && (hasCode(leaf) || this.#given.has(leaf)))) return leaf;
      const whole = kindOf(leaf, key);
      return whole === leaf && typeof leaf === 'string'
        ? splitWords(leaf)
            .map((word) => kindOf(word, ''))
            .join('')
        : whole;
    });
  }

  #expected(step: ReplayStep, index: number, outcome: CallOutcome): Expected {
    const { call, navigates, patience } = step;
    const patterns = patternsFor(call.name, this.#choices);
    const patternsOf = (place: string): string[] => patterns.filter((pattern) => pattern.startsWith(place, 2));
    // A page that has gone took its resources with it.
    const resources = Object.entries(navigates === 'load' ? {} : outcome.resources).map(
      ([uri, value]): [string, unknown] => {
        const before = patternsOf(`${uri} `).length === 0 ? valueBefore(call, uri) : undefined;
        const { length } = writeExact(value);
        const changes = before !== undefined && length > SHORT_VALUE ? changesBetween(before, value) : undefined;
        const isShorter = changes && writeExact(changes).length < length;
        return [
          uri,
          isShorter
            ? new ExpectedChanges(this.#open(changes, index) as ExpectedChanges['byPlace'])
            : this.#open(value, index),
        ];
      },
    );
    const ignore = [...new Set(['result', 'error', ...resources.map(([uri]) => `${uri} `)].flatMap(patternsOf))];
    return {
      frame: call.document.top ? undefined : (webUrl(call.document.url)?.pathname ?? '/'),
      overMcp: step.overMcp || undefined,
      unregistered: step.isUnknown || undefined,
      navigates,
      cancelAfter: call.status === 'cancelled' ? Math.round(patience ?? 0) : undefined,
      status: outcome.status === 'ok' ? undefined : (outcome.status ?? null),
      result: this.#open(outcome.result, index),
      error: this.#open(outcome.error, index) as Expected['error'],
      resources: resources.length > 0 ? Object.fromEntries(resources) : undefined,
      ignore: ignore.length > 0 ? ignore : undefined,
    };
  }
}

const PROMPT = 'TODO: write what a person would ask for, so that the agent makes this call.';

/** One case for each call, in the format of Google's webmcp-evals. An id that the page made up may be anything. */
export function evalCases(steps: readonly ReplayStep[], { uncarried = [] }: ReplayChoices): string {
  const carries = new CarriedValues(steps);
  const cases = steps.map(({ call, input, obstacle }, index) => {
    const fresh = carries
      .usedBy(index)
      .filter((carry) => !carry.isHeld && isIdentifier(carry) && !uncarried.includes(carry.text));
    const open = (leaf: unknown, key: string, isKey?: boolean): unknown =>
      !isKey && fresh.some(({ text, keys }) => text === String(leaf) && keys.has(key)) ? { $type: typeof leaf } : leaf;
    return {
      name: `${index + 1}. ${call.name}`,
      messages: [{ role: 'user', type: 'message', content: PROMPT }],
      expectedCall: [{ functionName: call.name, arguments: obstacle ? undefined : mapLeaves(parseJson(input), open) }],
    };
  });
  return `${JSON.stringify(cases, null, 2)}\n`;
}

const TEMPLATES = { puppeteer, playwright };
const IMPORTS = ['anyId', 'anyTime', 'attach', 'changed', 'exactNumber', 'testSteps', 'wordAfter'];
/** Longer than a step's own limits together, so that a step that hangs fails with its own message. */
const STEP_MS = 60_000;

export type Framework = keyof typeof TEMPLATES;

/** A test file on the library, which needs no extension. */
export function generateTest(framework: Framework, steps: readonly ReplayStep[], choices: ReplayChoices): string {
  const names = [...new Set(steps.map(({ call }) => call.name))];
  const body = new TestBody(steps, choices).lines.join('\n');
  const isUsed = (name: string): boolean => new RegExp(`\\b${name}\\b`).test(TEMPLATES[framework] + body);
  const parts: Record<string, string> = {
    IMPORTS: IMPORTS.filter(isUsed).join(', '),
    ORIGIN: literal(webUrl(steps[0]?.url ?? '')?.origin ?? 'http://localhost'),
    FLAGS: literal(usesNative(steps) ? ['--enable-features=WebMCP'] : []),
    TITLE: literal(`WebMCP: ${names.slice(0, 4).join(', ')}${names.length > 4 ? ' and more' : ''}`),
    TIMEOUT: String(steps.length * STEP_MS),
    BODY: body,
  };
  // One pass, so that page text which looks like a slot is left alone.
  return TEMPLATES[framework].replace(/__([A-Z]+)__/g, (slot, name: string) => parts[name] ?? slot);
}
