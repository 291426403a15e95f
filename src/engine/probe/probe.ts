// Calls a page's tools with inputs made from their schemas. The audit judges those calls as it does any others.
import { digText, listOf, membersOf } from '../../common/json.ts';
import { memoize } from '../../common/maps.ts';
import { messageOf, quote } from '../../common/text.ts';
import { auditorOf } from '../audit/auditor.ts';
import { PROBE_CALL_MS } from '../audit/limits.ts';
import { RULES } from '../audit/rules.ts';
import { destroyingWord } from '../audit/rules/descriptions.ts';
import { checkableSchema } from '../audit/schema-nodes.ts';
import { inputProblems } from '../calls/checks.ts';
import { resultSummary } from '../calls/results.ts';
import { sizeOf, valueOf } from '../model/snapshots.ts';
import { frameLabel, surfaceOf } from '../model/surface.ts';
import type { CallRow, FindingEntry, Tool } from '../model/types.ts';
import { parsedSchema } from '../schema/source.ts';
import type { Session } from '../session/session.ts';
import { shuffler } from './inputs.ts';
import { isIdName, KnownValues } from './known-values.ts';
import { ProbedPage, type ProbeHost } from './probed-page.ts';
import { isInScope, MAX_CALLS, PROBE_SCOPES, type ProbeOptions, type ProbeResult, SCOPE_FOR } from './result.ts';
import { type ProbeContext, isAccepted, ToolProbe } from './tool-probe.ts';

const MOST_NAVIGATIONS = 8;
const EARLIER_CALLS = 200;
const NOTES = new Set(RULES.filter(({ severity }) => severity === 'info').map(({ id }) => id));
const WROTE = new Set(['readonly-wrote', 'readonly-sent-write']);
/** A word such as `list_slots`, by which a description says where a value comes from. */
const TOOL_NAME = /\w[_.]\w|[a-z][A-Z]/;

interface EngineProbeOptions extends ProbeOptions {
  /** As `tools`, but by id, which also names the frame and its site. */
  toolIds?: string[];
  host?: ProbeHost;
}

type Settings = EngineProbeOptions & Required<Pick<ProbeOptions, 'scope' | 'seed' | 'maxCalls' | 'signal'>>;

/** Tools that only read come first, and those that give ids before those that need them. */
const rankOf = memoize((tool: Tool): number => {
  const { safety, inputSchema } = tool;
  const schema = membersOf(parsedSchema(inputSchema));
  const needs = Object.keys(membersOf(schema.properties)).map((name) => {
    const isId = isIdName(name) || TOOL_NAME.test(digText(schema, 'properties', name, 'description') ?? '');
    return (listOf(schema.required).includes(name) ? 10 : 1) * (isId ? 100 : 1);
  });
  // A write with no parameters tends to end something too, as signing out or emptying a cart does.
  const isFinal = safety !== 'read' && (destroyingWord(tool) !== undefined || needs.length === 0);
  const need = needs.reduce((sum, each) => sum + each, isFinal ? 5e5 : 0);
  return 1e6 * PROBE_SCOPES.indexOf(SCOPE_FOR[safety]) + need;
});

function whyNoMore({ override, status, page }: CallRow): string | undefined {
  if (page?.dialogs.length) return 'It opened a dialog, which an agent cannot answer.';
  if (override) return 'An override stands in for it.';
  const isUnanswered = status === 'cancelled' || status === 'running' || status === 'waiting';
  return isUnanswered ? `It did not answer within ${PROBE_CALL_MS / 1000} s.` : undefined;
}

class Probe {
  readonly #page: ProbedPage;
  readonly #known = new KnownValues();
  /** By id, each tool asked for that the page has had. */
  readonly #probes = new Map<string, ToolProbe>();
  /** In the order in which they had their turn. */
  readonly #done = new Set<ToolProbe>();
  readonly #routesSeen = new Set<string>();
  #calls = 0;

  constructor(
    private readonly session: Session,
    private readonly settings: Settings,
  ) {
    this.#page = new ProbedPage(session, settings.signal, settings.host);
  }

  async run(): Promise<ProbeResult> {
    await this.#learnFromPage();
    for (let next = this.#next(); next; next = this.#next()) {
      await this.#giveTurn(next, (each) => each.sendValid(false));
      await this.#giveTurn(next, (each) => this.#proveCrashes(each));
      this.#done.add(next);
    }
    // A later tool may have made the thing that one of these needs.
    for (const unreached of [...this.#done].filter(({ base, ended }) => base === undefined && !ended)) {
      await this.#prepare(unreached);
      await this.#giveTurn(unreached, (each) => each.sendValid(true));
    }
    // Last of all, so that what a tool makes of a bad input cannot mislead the calls of others.
    for (const done of this.#done) await this.#giveTurn(done, (each) => each.sendInvalid());
    if (this.#page.url !== this.#page.home) await this.#page.comeBack();
    await this.session.settle();
    return this.#result();
  }

  /** An earlier probe's calls are left out, so that a second probe repeats the first. */
  async #learnFromPage(): Promise<void> {
    const { model, settings } = this.session;
    this.#known.learnAddress(this.#page.home);
    const calls = model.rows.filter((row) => row.kind === 'call').filter(({ caller }) => caller !== 'probe');
    for (const call of calls.slice(-EARLIER_CALLS).filter(isAccepted).reverse()) {
      for (const value of [call.output, call.input]) this.#known.learn(valueOf(value), call.name);
    }
    const { resources } = surfaceOf(model);
    const readable = resources.filter(({ template, uri }) => !template && !settings.paused.includes(uri));
    await Promise.allSettled(readable.filter(({ current }) => !current).map((each) => this.session.read(each)));
  }

  /** A tool that a call has just brought to the page gets a turn too. */
  #next(): ToolProbe | undefined {
    const { tools, toolIds, seed, maxCalls } = this.settings;
    for (const tool of this.#page.departure ? [] : this.#page.tools) {
      if (this.#probes.has(tool.id) || tools?.includes(tool.name) === false || toolIds?.includes(tool.id) === false)
        continue;
      const find = (): Promise<Tool | undefined> => this.#findAtHome(tool.id);
      const call: ProbeContext['call'] = (live, input) => this.#call(own, live, input);
      const own: ToolProbe = new ToolProbe(tool, { known: this.#known, maxCalls, shuffle: shuffler(seed), find, call });
      this.#probes.set(tool.id, own);
    }
    const waiting = [...this.#probes.values()].filter((each) => !this.#done.has(each));
    return waiting.reduce((best, each) => (best && rankOf(best.tool) <= rankOf(each.tool) ? best : each), waiting[0]);
  }

  async #giveTurn(own: ToolProbe, work: (own: ToolProbe) => Promise<void>): Promise<void> {
    if ((own.ended ??= this.#whyNot(own.tool))) return;
    for (const { uri, current } of surfaceOf(this.session.model).resources)
      this.#known.learn(valueOf(current?.value), uri);
    await work(own).catch((error: unknown) => {
      if (!(error instanceof RangeError)) throw error;
      own.ended = 'Its schema is too involved to make inputs for.';
    });
    await this.#returnHome();
  }

  /** Repeats each crash that only words show, under the debugger. No other call is paused, nor any that may navigate. */
  async #proveCrashes(own: ToolProbe): Promise<void> {
    if (!this.settings.host || own.navigations > 0) return;
    const unproven = this.#faults().flatMap(({ rule, call, text }): [string, CallRow][] =>
      rule === 'tool-crashed' && call && !call.crash && own.calls.includes(call) ? [[text, call]] : [],
    );
    const smallestLast = unproven.sort(([, a], [, b]) => sizeOf(b.input) - sizeOf(a.input));
    for (const { input } of new Map(smallestLast).values()) {
      const tool = await this.#findAtHome(own.tool.id);
      this.#page.showsCaughtErrors = true;
      await own.repeat(tool, valueOf(input)).finally(() => (this.#page.showsCaughtErrors = false));
    }
  }

  /** A refusal such as "Add a product with cart.add first" names the write that must come before. */
  async #prepare(unreached: ToolProbe): Promise<void> {
    const refusals = unreached.calls.map(resultSummary).join(' ');
    const writers = [...this.#done].filter(({ tool, base }) => tool.safety === 'write' && base !== undefined);
    for (const writer of writers.filter(({ tool }) => refusals.includes(tool.name))) {
      await writer.repeat(await this.#findAtHome(writer.tool.id));
      unreached.forgetRefusals();
    }
  }

  #whyNot(tool: Tool): string | undefined {
    const { scope, tools, toolIds, signal } = this.settings;
    const isRead = tool.safety === 'read';
    if (tool.waitsForPerson) return 'It is a form that waits for a person to submit it.';
    const danger = tool.safety === 'write' ? 'It may write' : 'It is destructive';
    if (!isInScope(tool.safety, scope)) return `${danger}, which needs the scope ${SCOPE_FOR[tool.safety]}.`;
    if (checkableSchema(tool, 'inputSchema') !== tool.inputSchema) return 'Its schema is too large, or is not JSON.';
    const isForeign = !tool.document.top && tool.document.origin !== surfaceOf(this.session.model).top?.origin;
    if (isForeign && !isRead && !(tools ?? toolIds)) return 'It can write to another site. Name it to probe it.';
    const hasWritten = isRead && this.#faults().some(({ rule, call }) => WROTE.has(rule) && call?.log.id === tool.id);
    if (hasWritten) return 'It is marked read-only, but it wrote.';
    return signal.aborted ? 'The probe was stopped.' : undefined;
  }

  /** The errors and warnings that calls have raised, and each crash on valid input, proven or not. */
  #faults(): FindingEntry[] {
    auditorOf(this.session.log).advance();
    const entries = [...this.session.model.findings.values()].flat();
    return entries.filter(({ call, rule, severity }) => {
      if (!call || NOTES.has(rule)) return false;
      return severity !== 'info' || (rule === 'tool-crashed' && inputProblems(call).length === 0);
    });
  }

  async #call(own: ToolProbe, tool: Tool, input: unknown): ReturnType<ProbeContext['call']> {
    if ((own.ended ??= this.#whyNot(tool))) return undefined;
    const total = this.#probes.size;
    this.settings.onProgress?.({ tool: tool.name, done: this.#done.size, total, calls: this.#calls });
    const wasHome = !this.#page.departure;
    const isQuiet = tool.safety === 'read' && own.accepted > 1 && own.navigations === 0;
    const call = await this.#page.call(tool, input, isQuiet).catch(async (error: unknown) => {
      // A page that is stuck or closed ends the probe. Any other cause is this tool's alone.
      await this.session.sync();
      own.ended = messageOf(error);
    });
    if (!call) return undefined;
    this.#calls += 1;
    own.ended = this.#whyNot(tool) ?? whyNoMore(call);
    if (wasHome && this.#page.departure && ++own.navigations >= MOST_NAVIGATIONS)
      own.ended ??= 'It kept leaving the page.';
    const raised = this.#faults().filter((entry) => entry.call === call);
    return { call, faults: raised.map(({ rule, source }) => `${rule} ${source?.line} ${source?.column}`) };
  }

  async #findAtHome(id: string): Promise<Tool | undefined> {
    await this.#returnHome();
    const tool = await this.#page.findSoon(id);
    return this.#page.departure ? undefined : tool;
  }

  /** A read-only tool that stays through a change of route is called there once, since it may have lost what it reads. */
  async #returnHome(): Promise<void> {
    const { departure, url } = this.#page;
    if (!departure) return;
    if (departure === 'route' && !this.#routesSeen.has(url)) {
      this.#routesSeen.add(url);
      const readers = [...this.#done].filter(({ tool, navigations }) => tool.safety === 'read' && navigations === 0);
      for (const reader of readers) await reader.repeat(this.#page.find(reader.tool.id));
    }
    await this.#page.comeBack();
  }

  #result(): ProbeResult {
    const { scope, seed, signal, maxCalls } = this.settings;
    const result: ProbeResult = { scope, seed, calls: this.#calls, stopped: signal.aborted, tried: [], skipped: [] };
    const faults = this.#faults();
    for (const { tool, calls, accepted, ended, hasCasesLeft } of this.#done) {
      const named = { tool: tool.name, frame: frameLabel(tool.document) };
      const findings = [...new Set(faults.flatMap(({ call, rule }) => (call && calls.includes(call) ? [rule] : [])))];
      const why = ended ?? (hasCasesLeft ? `It has more cases than fit in ${maxCalls} calls.` : undefined);
      const reached = accepted > 0 || findings.includes('tool-crashed');
      if (calls.length === 0) result.skipped.push({ ...named, why: why ?? 'No input fits its schema.' });
      else result.tried.push({ ...named, calls: calls.length, accepted, reached, findings, ...(why && { why }) });
    }
    return result;
  }
}

const probing = new WeakSet<Session>();

/** Resolves when it is done or stopped. Rejects if an option is wrong, or the page is stuck or has closed. */
export async function probe(session: Session, options: EngineProbeOptions = {}): Promise<ProbeResult> {
  const { scope = 'read', seed = 1, maxCalls = MAX_CALLS, tools = [], signal = new AbortController().signal } = options;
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
    return await new Probe(session, { ...options, scope, seed, maxCalls, signal }).run();
  } finally {
    session.configure({ preserveLog });
    probing.delete(session);
  }
}
