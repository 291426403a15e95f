// Writes recorded steps as a test, or as cases for webmcp-evals. What came from the page goes in only as a literal.
import { type Credential, credentialMasker, credentialsIn, type Mask } from '../../common/credentials.ts';
import { isRecord, mapMembers, parseJson, pick, scalarText, writeExact } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { wordsOfName } from '../../common/secret-names.ts';
import type { ReplayChoices } from '../recording/format.ts';
import { secretArguments } from '../report/known-credentials.ts';
import { webUrl } from './addresses.ts';
import { type CarriedValue, chosenFor, isDoubtful, mapCarried, takenFrom } from './carried-values.ts';
import { atAnyIndex, changesBetween, ExpectedChanges } from './differences.ts';
import { code, literal, mapText } from './literal.ts';
import { callOutcome, type Expected, rowsBefore, valueIn, withoutEmpty } from './outcome.ts';
import { planCall, recordedRun, type ReplayStep, usesNative } from './steps.ts';
import playwright from './templates/playwright.js.txt?raw';
import puppeteer from './templates/puppeteer.js.txt?raw';
import { isIdKey, lastKey, mapLeaves } from './values.ts';

const TEMPLATES = { puppeteer, playwright };
const IMPORTS = ['attach', 'changed', 'exactNumber', 'testSteps'];
/** Longer than a step's own limits together, so that a step that hangs fails with its own message. */
const STEP_MS = 60_000;
const INDENT = '  ';
/** A resource's value up to this long is written whole. */
const SHORT_VALUE = 100;
const PROMPT = 'TODO: write what a person would ask for, so that the agent makes this call.';

export type Framework = keyof typeof TEMPLATES;

function sentCredentials({ call, url }: ReplayStep): Credential[] {
  return [...secretArguments(call), ...credentialsIn(url)];
}

/** Keeps credentials out of a test. It sends those of the environment, and takes any that the page gives. */
class Secrets {
  /** By credential, the variable that holds it. */
  readonly variables = new Map<string, string>();
  readonly #known: Credential[];
  readonly #mask: Mask;
  readonly #standIns = new Map<string, string>();

  constructor(steps: readonly ReplayStep[]) {
    const held = new Set(steps.flatMap(({ call }) => [...rowsBefore(call).values()]));
    const given = credentialsIn([steps.map(({ call }) => callOutcome(call)), [...held].map(valueIn)]);
    this.#known = [...steps.flatMap(sentCredentials), ...given];
    this.#mask = credentialMasker(this.#known);
  }

  /** What a step sends, with a variable for each credential that is not carried. */
  inSent<Sent>(sent: Sent, step: ReplayStep): Sent {
    const own = sentCredentials(step);
    const variableFor = ({ value, name = 'secret' }: Credential): string => {
      const words = wordsOfName(`${step.call.name} ${name}`).trim().replaceAll(' ', '_').toUpperCase();
      const isFree = /^[A-Z]/.test(words) && ![...this.variables.values()].includes(words);
      return `process.env.${getOrCreate(this.variables, value, () => (isFree ? words : `SECRET_${this.variables.size + 1}`))}`;
    };
    const inText = (text: string): string => {
      const masked = this.#mask(text);
      const inside =
        own.find(({ value }) => value === text) ??
        (masked !== text && [...own, ...this.#known].find(({ value }) => text.includes(value)));
      if (!inside) return masked === text ? text : code(variableFor({ path: [], value: text }));
      const parts = text.split(inside.value).map(inText);
      return parts.join(code(variableFor(inside)));
    };
    return mapLeaves(sent, (leaf, _, isKey) => {
      if (typeof leaf === 'string') return isKey ? leaf : mapText(leaf, inText);
      const number = own.find(({ value }) => value === scalarText(leaf));
      return number ? code(`Number(${variableFor(number)})`) : leaf;
    }) as Sent;
  }

  /** A value that the page gave, with a stand-in for each text that holds a credential or is a part of one. */
  inExpected<Value>(value: Value): Value {
    return mapLeaves(value, (leaf, _, isKey) => {
      const text = scalarText(leaf) ?? '';
      const isPart = (secret: string): boolean => (text.length < 8 ? secret === text && !isKey : secret.includes(text));
      if (!this.#known.some((known) => isPart(known.value)) && (isKey || this.#mask(text) === text)) return leaf;
      return getOrCreate(this.#standIns, text, () => `‹secret ${this.#standIns.size + 1}›`);
    }) as Value;
  }
}

/** The statements of a test. Expected values stay as they were recorded, since the runner knows which may be new. */
export function testBody(steps: readonly ReplayStep[], choices: ReplayChoices): string {
  const secrets = new Secrets(steps);
  const holders = new Map<unknown, string>();
  const site = webUrl(steps[0]?.url ?? '')?.origin;

  const expression = (value: CarriedValue, leaf: unknown): string => {
    const sources = chosenFor(value, choices) ? value.sources.slice(0, 1) : value.sources;
    const all = sources.map(({ step, held, path, value: recorded }) => {
      const place = literal(atAnyIndex(path));
      return `${holders.get(held) ?? `step${step + 1}`}.carried(${place}, ${literal(secrets.inExpected(recorded))})`;
    });
    if (isDoubtful(value, choices, true)) all.push(literal(secrets.inExpected(leaf)));
    const found = all.length > 1 ? `steps.agreed(${all.join(', ')})` : all.join('');
    const conversion = typeof leaf === 'string' ? 'String' : 'Number';
    return code(typeof leaf === typeof sources[0]?.value ? found : `${conversion}(${found})`);
  };

  const statementsOf = (step: ReplayStep, index: number): string[] => {
    const { call, url, arrival, obstacle } = step;
    const taken = takenFrom(index, steps, choices);
    const lines = [...taken.held].map((held) => {
      holders.set(held, `held${holders.size + 1}`);
      return `const ${holders.get(held)} = await steps.locate(${literal(held.uri)}, ${literal(secrets.inExpected(held.value), INDENT, 60)});`;
    });
    const withCarried = mapCarried(step.sent, step, choices, expression);
    const origin = webUrl(url)?.origin;
    if (origin && (index === 0 || arrival)) {
      // A page of the site where the steps began is given by its path, so that BASE_URL can move the test.
      const address = literal(secrets.inSent((origin === site ? '' : origin) + withCarried.address, step));
      lines.unshift(`await steps.${index === 0 || arrival === 'load' ? 'open' : 'route'}(${address});`);
    }
    if (obstacle)
      return [...lines, `throw new Error(${literal(`${call.name}: ${obstacle} Write this step by hand.`)});`];
    const variable = taken.sources.some(({ held }) => !held) ? `const step${index + 1} = ` : '';
    const start = `${variable}await steps.call(${literal(call.name)}, `;
    const given = literal(secrets.inSent(withCarried.input, step), INDENT, start.length);
    const column = `${INDENT}${start}${given}, );`.split('\n').at(-1)?.length;
    const expected = literal(expectedOf(step, steps[index - 1], taken, choices, secrets), INDENT, column);
    return [...lines, `${start}${given}${expected === '{}' ? '' : `, ${expected}`});`];
  };

  const blocks = steps.map(statementsOf);
  const checks = [...secrets.variables.values()].map(
    (name) => `if (!process.env.${name}) throw new Error('Set the secret ${name} in the environment.');`,
  );
  return [checks, ...blocks]
    .flatMap((lines) => (lines.length > 0 ? INDENT + lines.join(`\n${INDENT}`) : []))
    .join('\n\n');
}

function expectedOf(
  step: ReplayStep,
  previous: ReplayStep | undefined,
  { sources, passedOn }: ReturnType<typeof takenFrom>,
  { ignored = [] }: ReplayChoices,
  secrets: Secrets,
): Expected {
  const { call, without } = step;
  const frame = call.document.top ? undefined : (webUrl(call.document.url)?.pathname ?? '/');
  if (without) return { frame, without };
  const { status, result, error, page, resources = {}, had = {}, ...how } = planCall(step);
  const patterns = ignored.filter(({ tool = call.name }) => tool === call.name).map(({ pattern }) => pattern);
  const patternsOf = (place: string): string[] => patterns.filter((pattern) => pattern.startsWith(place, 2));
  const isShort = (value: unknown): boolean => writeExact(value).length <= SHORT_VALUE;
  const left = mapMembers(resources, (value, uri) => {
    // A pattern and a carried value both name a place in the whole value.
    const isNamed = patternsOf(`${uri} `).length > 0 || sources.some(({ path, held }) => !held && path[1] === uri);
    const before = isNamed || isShort(value) ? null : (had[uri] ?? null);
    const changes = before !== null && changesBetween(before, value);
    const isShorter = changes && writeExact(changes).length < writeExact(value).length;
    return isShorter ? new ExpectedChanges(secrets.inExpected(changes)) : secrets.inExpected(value);
  });
  const isNewPage = !previous || (previous.navigates ?? step.arrival) !== undefined;
  const known = previous && !isNewPage ? rowsBefore(previous.call) : undefined;
  const awaited = Object.entries(had).flatMap(([uri, value]): [string, unknown][] =>
    known?.has(uri) ? [] : [[uri, isNewPage && isShort(value) ? secrets.inExpected(value) : null]],
  );
  // Only an id that stands under no such name, as in a sentence, has to be pointed out.
  const unnamed = sources.filter(({ path, value }) => !isIdKey(lastKey(path)) && secrets.inExpected(value) === value);
  const ids = unnamed.map(({ path, value }) => `${atAnyIndex(path)} ${scalarText(value)}`);
  const reads = how.reads && call.tool?.safety !== 'read';
  const lookFirst = secrets.inSent(how.lookFirst, step);
  const ignore = ['result', 'error', 'page', ...Object.keys(left).map((uri) => `${uri} `)].flatMap(patternsOf);
  return {
    ...withoutEmpty({ frame, reads, lookFirst, had: Object.fromEntries(awaited) }),
    ...withoutEmpty(pick(how, 'overMcp', 'unregistered', 'navigates', 'cancelAfter')),
    status: status === 'ok' ? undefined : status,
    ...secrets.inExpected({ result, error, page }),
    ...withoutEmpty({ resources: left, passedOn: withoutEmpty(pick(passedOn, ...ids)), ignore }),
  };
}

/** A test file on the library, which needs no extension. */
export function generateTest(framework: Framework, steps: readonly ReplayStep[], choices: ReplayChoices): string {
  const names = [...new Set(steps.map(({ call }) => call.name))];
  const body = testBody(steps, choices);
  const isUsed = (name: string): boolean => new RegExp(`\\b${name}\\b`).test(TEMPLATES[framework] + body);
  const start = webUrl(steps[0]?.url ?? '') ?? new URL('http://localhost');
  const parts: Record<string, string> = {
    IMPORTS: IMPORTS.filter(isUsed).join(', '),
    ORIGIN: literal(start.origin),
    RECORDED: literal({ ...recordedRun(steps), url: start.origin + start.pathname }),
    FLAGS: literal(usesNative(steps) ? ['--enable-features=WebMCP'] : []),
    TITLE: literal(`WebMCP: ${names.slice(0, 4).join(', ')}${names.length > 4 ? ' and more' : ''}`),
    TIMEOUT: String(steps.length * STEP_MS),
    BODY: body,
  };
  // One pass, so that page text which looks like a slot is left alone.
  return TEMPLATES[framework].replace(/__([A-Z]+)__/g, (slot, name: string) => parts[name] ?? slot);
}

/** An earlier call and its answer, with the resources that it changed if a later call took a value from one. */
function evalMessages({ call, sent }: ReplayStep, withResources: boolean): object[] {
  const { result = null, resources } = callOutcome(call);
  const response = withResources ? { result, resources } : isRecord(result) ? result : { result };
  return [
    { role: 'model', type: 'functioncall', name: call.name, arguments: sent.input },
    { role: 'user', type: 'functionresponse', name: call.name, response: parseJson(writeExact(response)) },
  ];
}

/** One case for each call, in the format of Google's webmcp-evals, after the calls that it takes values from. */
export function evalCases(steps: readonly ReplayStep[], choices: ReplayChoices): string {
  /** By step, where its values came from, and theirs in turn. */
  const needs: CarriedValue['sources'][] = [];
  const cases = steps.map(({ call, sent, carried, obstacle }, index) => {
    const used = carried.filter((each) => chosenFor(each, choices) ?? !each.doubt);
    const direct = used.flatMap(({ sources }) => sources.slice(0, 1)).filter(({ held }) => !held);
    const sources = (needs[index] = [...new Set(direct.flatMap((source) => [...(needs[source.step] ?? []), source]))]);
    const history = steps.slice(0, index).flatMap((earlier, at) => {
      const taken = sources.filter(({ step }) => step === at);
      const withResources = taken.some(({ path }) => path[0] === 'resources');
      return taken.length > 0 ? evalMessages(earlier, withResources) : [];
    });
    return {
      name: `${index + 1}. ${call.name}`,
      messages: [{ role: 'user', type: 'message', content: PROMPT }, ...history],
      expectedCall: [{ functionName: call.name, arguments: obstacle ? undefined : sent.input }],
    };
  });
  return `${JSON.stringify(credentialMasker(steps.flatMap(sentCredentials))(cases), null, 2)}\n`;
}
