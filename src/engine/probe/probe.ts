// Calls a page's tools with inputs made from their schemas. The audit judges those calls as it does any others.
import { canonical, digText, listOf, membersOf } from '../../common/json.ts';
import { messageOf, quote } from '../../common/text.ts';
import { auditorOf } from '../audit/auditor.ts';
import { PROBE_CALL_MS } from '../audit/limits.ts';
import { RULES } from '../audit/rules.ts';
import { endingOf, wasRefused } from '../calls/results.ts';
import { valueOf } from '../model/snapshots.ts';
import { frameLabel, surfaceOf } from '../model/surface.ts';
import type { CallRow, FindingEntry, Tool } from '../model/types.ts';
import { all } from '../schema/constraints.ts';
import { parsedSchema } from '../schema/source.ts';
import type { Session } from '../session/session.ts';
import { type Case, Inputs } from './inputs.ts';
import { isIdName, KnownValues } from './known-values.ts';
import { ProbedPage } from './probed-page.ts';
import { isInScope, MAX_CALLS, PROBE_SCOPES, type ProbeOptions, type ProbeResult, SCOPE_FOR } from './result.ts';
import { shrink } from './shrink.ts';

/** The parts of a tool's calls that are kept for later work. */
const SHARES = { invalid: 0.08, elsewhere: 0.04, shrinking: 0.3, secondTry: 0.4 };
const COMBINATIONS = 8;
const MOST_NAVIGATIONS = 8;
const RETRIES = 4;
/** How long the page must be still after a call that may have set something going. */
const REST_MS = 120;
/** The result of a longer input may only repeat it. */
const LONGEST_TEACHING_INPUT = 500;
const NOTES = new Set(RULES.filter(({ severity }) => severity === 'info').map(({ id }) => id));
const WROTE = new Set(['readonly-wrote', 'readonly-sent-write']);

export interface EngineProbeOptions extends ProbeOptions {
  /** As `tools`, but by id, which also names the frame and its site. */
  toolIds?: string[];
  /** Resolves once the requests that a call did not wait for have ended, if the host can tell. */
  requestsEnded?: (call: CallRow) => Promise<void>;
}

interface Outcome {
  isAccepted: boolean;
  /** Its result has a list that is not empty. */
  hasItems?: boolean;
  /** What it raised: each rule, with the line at fault. */
  faults: string[];
}

/** One tool's part in a probe. */
interface Subject {
  tool: Tool;
  inputs: Inputs;
  /** By input, as canonical JSON. */
  outcomes: Map<string, Outcome>;
  rows: CallRow[];
  /** An input that it accepted, from which the others vary. */
  base?: unknown;
  accepted: number;
  /** By fault, an input that raised it and has yet to be shrunk, or undefined once it has been. */
  failing: Map<string, unknown>;
  navigations: number;
  retries: number;
  /** Why it gets no more calls. */
  ended?: string;
  isCutShort?: boolean;
}

/** Mulberry32. */
function shuffler(seed: number): <Item>(items: Item[]) => Item[] {
  let state = seed | 0;
  const random = (): number => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    const again = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return again ^ (again >>> 14);
  };
  return (items) =>
    items
      .map((item) => ({ item, key: random() }))
      .sort((a, b) => a.key - b.key)
      .map(({ item }) => item);
}

/** Tools that only read come first, and those that give ids before those that need them. */
function rankOf({ safety, inputSchema }: Tool, others: Tool[]): number {
  const schema = membersOf(parsedSchema(inputSchema));
  const names = Object.keys(membersOf(schema.properties));
  const needs = names.map((name) => {
    const description = digText(schema, 'properties', name, 'description') ?? '';
    const isId = isIdName(name) || others.some((other) => description.includes(other.name));
    return (listOf(schema.required).includes(name) ? 10 : 1) * (isId ? 10 : 0.1);
  });
  return 1e6 * PROBE_SCOPES.indexOf(SCOPE_FOR[safety]) + needs.reduce((sum, need) => sum + need, 0);
}

class Probe {
  readonly #session: Session;
  readonly #options: EngineProbeOptions & Required<Pick<ProbeOptions, 'scope' | 'seed' | 'maxCalls' | 'signal'>>;
  readonly #page: ProbedPage;
  readonly #known = new KnownValues();
  /** By tool id, in the order of their first calls. */
  readonly #subjects = new Map<string, Subject>();
  /** By id, each tool asked for that the page has had. */
  readonly #offered = new Map<string, Tool>();
  readonly #routesSeen = new Set<string>();
  #done = 0;

  constructor(session: Session, options: EngineProbeOptions) {
    const { scope = 'read', seed = 1, maxCalls = MAX_CALLS, signal = new AbortController().signal } = options;
    this.#session = session;
    this.#options = { ...options, scope, seed, maxCalls, signal };
    this.#page = new ProbedPage(session, signal, options.requestsEnded);
  }

  async run(): Promise<ProbeResult> {
    await this.#learnFromPage();
    for (let subject = this.#next(); subject; subject = this.#next()) {
      await this.#explore(subject, SHARES.secondTry);
      this.#done += 1;
    }
    // A later tool may have made the thing that one of these needs.
    for (const subject of this.#subjects.values()) if (subject.base === undefined) await this.#explore(subject, 0);
    // Last of all, so that what a tool makes of a bad input cannot mislead the calls of others.
    for (const subject of this.#subjects.values()) {
      const limit = Math.min(subject.rows.length + this.#share(SHARES.invalid), this.#options.maxCalls);
      for (const input of subject.ended ? [] : subject.inputs.invalid(subject.base ?? subject.inputs.valid(all()))) {
        if (!(await this.#send(subject, input, limit))) break;
      }
    }
    if (this.#page.departure || this.#page.url !== this.#page.home) await this.#page.comeBack();
    await this.#session.settle();
    return this.#result();
  }

  #share(share: number): number {
    return Math.round(share * this.#options.maxCalls);
  }

  /** An earlier probe's calls are left out, so that a second probe repeats the first. */
  async #learnFromPage(): Promise<void> {
    this.#known.learnAddress(this.#page.home);
    const calls = this.#session.model.rows
      .filter((row) => row.kind === 'call')
      .filter(({ caller }) => caller !== 'probe');
    for (const call of calls.slice(-200).filter(isAccepted).reverse()) {
      for (const value of [call.output, call.input]) this.#known.learn(valueOf(value), call.name);
    }
    for (const resource of surfaceOf(this.#session.model).resources) {
      if (!resource.template && !resource.current && !this.#session.settings.paused.includes(resource.uri)) {
        await this.#session.read(resource).catch(() => undefined);
      }
    }
  }

  /** Takes the next tool in turn. One that a call has just brought to the page is probed too. */
  #next(): Subject | undefined {
    const waiting = this.#waiting();
    const ranks = new Map(waiting.map((tool) => [tool, rankOf(tool, waiting.slice(0, 100))]));
    const [tool] = waiting.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
    if (!tool) return undefined;
    const inputs = new Inputs(tool, this.#known, shuffler(this.#options.seed));
    const subject = {
      tool,
      inputs,
      outcomes: new Map(),
      rows: [],
      accepted: 0,
      failing: new Map(),
      navigations: 0,
      retries: 0,
    };
    this.#subjects.set(tool.id, subject);
    return subject;
  }

  #waiting(): Tool[] {
    const { tools, toolIds } = this.#options;
    for (const tool of this.#page.departure ? [] : this.#page.tools) {
      if ((tools?.includes(tool.name) ?? true) && (toolIds?.includes(tool.id) ?? true))
        this.#offered.set(tool.id, tool);
    }
    return [...this.#offered.values()].filter(({ id }) => !this.#subjects.has(id));
  }

  #whyNot(tool: Tool): string | undefined {
    const { scope, tools, toolIds, signal } = this.#options;
    if (!isInScope(tool.safety, scope)) {
      return `It is ${tool.safety === 'write' ? 'not marked read-only' : 'destructive'}, which needs the scope ${SCOPE_FOR[tool.safety]}.`;
    }
    if (tool.waitsForPerson) return 'It is a form that waits for a person to submit it.';
    const isForeign = tool.document.origin !== surfaceOf(this.#session.model).top?.origin;
    if (isForeign && tool.safety !== 'read' && !(tools ?? toolIds))
      return 'It can write to another site. Name it to probe it.';
    if (
      this.#entries().some(({ rule, call }) => WROTE.has(rule) && call?.log.id === tool.id && tool.safety === 'read')
    ) {
      return 'It is marked read-only, but it wrote.';
    }
    return signal.aborted ? 'The probe was stopped.' : undefined;
  }

  #entries(): FindingEntry[] {
    auditorOf(this.#session.log).advance();
    const entries = [...this.#session.model.findings.values()].flat();
    return entries.filter(({ call, rule, severity }) => call && severity !== 'info' && !NOTES.has(rule));
  }

  /** `keptIfRefused` is the share of its calls that a tool which accepts nothing keeps for a second try. */
  async #explore(subject: Subject, keptIfRefused: number): Promise<void> {
    if ((subject.ended ??= this.#whyNot(subject.tool))) return;
    for (const { uri, current } of surfaceOf(this.#session.model).resources)
      this.#known.learn(valueOf(current?.value), uri);
    const most = this.#options.maxCalls - this.#share(SHARES.invalid) - this.#share(SHARES.elsewhere);
    const limit = (): number => {
      const isShrinking = [...subject.failing.values()].some((input) => input !== undefined);
      return (
        most - this.#share(Math.max(isShrinking ? SHARES.shrinking : 0, subject.base === undefined ? keptIfRefused : 0))
      );
    };
    const { first, rest } = subject.inputs.cases();
    const shuffle = shuffler(this.#options.seed);
    const mixed = Array.from({ length: COMBINATIONS }, () => all(...shuffle(first).slice(0, 3)));
    await this.#try(subject, first, limit);
    await this.#shrinkFailures(subject, most);
    // Those that were put off to leave room for shrinking.
    subject.isCutShort = !(await this.#try(subject, first, limit));
    if (subject.tool.safety === 'read' && subject.base !== undefined)
      await this.#try(subject, [...rest, ...mixed], limit);
    await this.#shrinkFailures(subject, most);
  }

  /** False if there were cases left. They start again from the first input that the tool accepts. */
  async #try(subject: Subject, cases: Case[], limit: () => number): Promise<boolean> {
    for (const wanted of cases) {
      const { base } = subject;
      const input = subject.inputs.valid(wanted, base);
      if (input === undefined) continue;
      const isNew = !subject.outcomes.has(canonical(input));
      const outcome = await this.#send(subject, input, limit());
      if (!outcome) return false;
      if (base === undefined && outcome.isAccepted) {
        subject.base = input;
        return this.#try(subject, cases, limit);
      }
      // Varying a search that finds nothing would never run the code for what it finds.
      const isRicher = outcome.hasItems && !subject.outcomes.get(canonical(base))?.hasItems;
      if (isRicher && subject.tool.safety === 'read') subject.base = input;
      const isRefused = !outcome.isAccepted && outcome.faults.length === 0;
      if (isNew && base !== undefined && isRefused) await this.#tryAgain(subject, wanted, input, limit());
    }
    return true;
  }

  /** A case may be refused only because it needs an optional member, or because the last write used up its id. */
  async #tryAgain(subject: Subject, wanted: Case, input: unknown, limit: number): Promise<void> {
    const { inputs, tool, rows } = subject;
    const used = new Set(rows.flatMap((row) => Object.values(membersOf(valueOf(row.input)))));
    const others = [
      inputs.valid(all(wanted, inputs.everyMember), input),
      tool.safety === 'read' ? undefined : inputs.withOtherIds(input, used),
    ];
    for (const other of others.filter((each) => each !== undefined && !subject.outcomes.has(canonical(each)))) {
      if (++subject.retries > RETRIES || (await this.#send(subject, other, limit))?.isAccepted) return;
    }
  }

  async #shrinkFailures(subject: Subject, limit: number): Promise<void> {
    for (const [fault, input] of subject.failing) {
      if (input === undefined) continue;
      const fails = async (smaller: unknown): Promise<boolean> =>
        subject.inputs.isValid(smaller) && (await this.#send(subject, smaller, limit))?.faults.includes(fault) === true;
      await shrink(input, fails, subject.inputs.isReal);
      subject.failing.set(fault, undefined);
    }
  }

  /** Calls the tool on the probe's own page, unless it has had this input already. Undefined if it gets no more calls. */
  async #send(subject: Subject, input: unknown, limit: number): Promise<Outcome | undefined> {
    const known = subject.outcomes.get(canonical(input));
    if (known || subject.ended || subject.rows.length >= limit) return known;
    await this.#returnHome();
    const tool = this.#page.departure ? undefined : this.#page.find(subject.tool.id);
    if (!tool) return void (subject.ended = 'It left the page.');
    if (tool.definition.json !== subject.tool.definition.json) {
      Object.assign(subject, { tool, inputs: new Inputs(tool, this.#known, shuffler(this.#options.seed)) });
      if (subject.inputs.isValid(input) !== true) return { isAccepted: false, faults: [] };
    }
    const outcome = await this.#call(subject, tool, input);
    if (outcome) subject.outcomes.set(canonical(input), outcome);
    if (this.#page.departure && ++subject.navigations >= MOST_NAVIGATIONS)
      subject.ended ??= 'It kept leaving the page.';
    await this.#returnHome();
    return outcome;
  }

  async #call(subject: Subject, tool: Tool, input: unknown): Promise<Outcome | undefined> {
    if ((subject.ended ??= this.#whyNot(tool))) return undefined;
    const total = this.#subjects.size + this.#waiting().length;
    this.#options.onProgress?.({ tool: tool.name, done: this.#done, total, calls: this.#calls() });
    const isSettled = tool.safety === 'read' && subject.accepted > 1 && subject.navigations === 0;
    const call = await this.#page.call(tool, input, isSettled ? 0 : REST_MS).catch(async (error: unknown) => {
      // A page that is stuck or closed ends the probe. Any other cause is this tool's alone.
      await this.#session.sync();
      subject.ended = messageOf(error);
    });
    if (!call) return undefined;
    subject.rows.push(call);
    subject.ended = this.#whyNot(tool) ?? whyNoMore(call);
    const raised = this.#entries().filter((entry) => entry.call === call);
    const outcome = {
      isAccepted: isAccepted(call),
      hasItems: isAccepted(call) && hasItems(endingOf(call).result),
      faults: raised.map(({ rule, source }) => `${rule} ${source?.line} ${source?.column}`),
    };
    if (!subject.inputs.isValid(input)) return outcome;
    for (const fault of outcome.faults) if (!subject.failing.has(fault)) subject.failing.set(fault, input);
    if (outcome.isAccepted) subject.accepted += 1;
    if (outcome.isAccepted && call.input.json.length <= LONGEST_TEACHING_INPUT)
      this.#known.learn(valueOf(call.output), tool.name);
    return outcome;
  }

  /** A read-only tool that stays through a change of route is called there once, since it may have lost what it reads. */
  async #returnHome(): Promise<void> {
    const { departure, url } = this.#page;
    if (!departure) return;
    const isNewRoute = departure === 'route' && this.#routesSeen.size < this.#routesSeen.add(url).size;
    for (const subject of isNewRoute ? this.#subjects.values() : []) {
      const tool = this.#page.find(subject.tool.id);
      const isSame = tool?.safety === 'read' && tool.definition.json === subject.tool.definition.json;
      const hasCalls = subject.rows.length < this.#options.maxCalls - this.#share(SHARES.invalid);
      if (isSame && hasCalls && subject.base !== undefined && subject.navigations === 0)
        await this.#call(subject, tool, subject.base);
    }
    await this.#page.comeBack();
  }

  #calls(): number {
    return [...this.#subjects.values()].reduce((sum, { rows }) => sum + rows.length, 0);
  }

  #result(): ProbeResult {
    const { scope, seed, signal, maxCalls } = this.#options;
    const result: ProbeResult = { scope, seed, calls: this.#calls(), stopped: signal.aborted, tried: [], skipped: [] };
    const entries = this.#entries();
    for (const { tool, rows, accepted, ended, isCutShort } of this.#subjects.values()) {
      const named = { tool: tool.name, frame: frameLabel(tool.document) };
      const findings = [
        ...new Set(entries.filter(({ call }) => rows.includes(call as CallRow)).map(({ rule }) => rule)),
      ];
      const why = ended ?? (isCutShort ? `It has more cases than fit in ${maxCalls} calls.` : undefined);
      const reached = accepted > 0 || findings.includes('tool-crashed');
      if (rows.length > 0)
        result.tried.push({ ...named, calls: rows.length, accepted, reached, findings, ...(why && { why }) });
      else result.skipped.push({ ...named, why: why ?? 'No input that fits its schema could be made.' });
    }
    return result;
  }
}

function isAccepted(call: CallRow): boolean {
  return call.status === 'ok' && !wasRefused(call);
}

function hasItems(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Object.values(membersOf(value)).some(hasItems);
}

function whyNoMore({ override, status, page }: CallRow): string | undefined {
  if (page?.dialogs.length) return 'It opened a dialog, which an agent cannot answer.';
  if (override) return 'An override stands in for it.';
  const isUnanswered = status === 'cancelled' || status === 'running' || status === 'waiting';
  return isUnanswered ? `It did not answer within ${PROBE_CALL_MS / 1000} s.` : undefined;
}

const probing = new WeakSet<Session>();

/** Resolves when it is done or stopped. Rejects if an option is wrong, or the page is stuck or has closed. */
export async function probe(session: Session, options: EngineProbeOptions = {}): Promise<ProbeResult> {
  const { scope = 'read', seed = 1, maxCalls = MAX_CALLS, tools = [] } = options;
  if (!PROBE_SCOPES.includes(scope)) throw new TypeError(`The scope must be read, write or all, not ${quote(scope)}.`);
  if (!Number.isInteger(seed)) throw new TypeError(`The seed must be a whole number, not ${quote(seed)}.`);
  if (!Number.isInteger(maxCalls) || maxCalls < 1)
    throw new TypeError(`maxCalls must be 1 or more, not ${quote(maxCalls)}.`);
  if (!Array.isArray(tools)) throw new TypeError(`tools must be a list of names, not ${quote(tools)}.`);
  const missing = tools.find((name) => !surfaceOf(session.model).tools.some((tool) => tool.name === name));
  if (missing !== undefined) throw new Error(`The page has no tool named ${quote(missing)}.`);
  if (probing.has(session)) throw new Error('A probe is already running on this page.');
  const { preserveLog } = session.settings;
  probing.add(session);
  // Coming back to the page must not clear what was found.
  session.configure({ preserveLog: true });
  try {
    return await new Probe(session, options).run();
  } finally {
    session.configure({ preserveLog });
    probing.delete(session);
  }
}
