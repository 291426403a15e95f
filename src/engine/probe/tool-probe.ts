// One tool's part in a probe: which input comes next, given how it has answered so far.
import { canonical, membersOf } from '../../common/json.ts';
import { endingOf, wasRefused } from '../calls/results.ts';
import { valueOf } from '../model/snapshots.ts';
import type { CallRow, Tool } from '../model/types.ts';
import { all } from '../schema/constraints.ts';
import { type Case, Inputs } from './inputs.ts';
import type { KnownValues, Shuffle } from './known-values.ts';
import { shrink } from './shrink.ts';

/** The parts of a tool's calls that are kept for later work. */
const SHARES = { invalid: 0.08, elsewhere: 0.04, shrinking: 0.3, secondTry: 0.4 };
const COMBINATIONS = 8;
const RETRIES = 4;
/** The result of a longer input may only repeat it. */
const LONGEST_TEACHING_INPUT = 500;

/** What the probe as a whole gives each tool's part. */
export interface ProbeContext {
  known: KnownValues;
  maxCalls: number;
  shuffle: Shuffle;
  /** The tool as the probe's own page has it now. */
  find: () => Promise<Tool | undefined>;
  /** `faults` names each rule that the call broke, with the line. Undefined if no call was made. */
  call: (tool: Tool, input: unknown) => Promise<{ call: CallRow; faults: string[] } | undefined>;
}

interface Outcome {
  isAccepted: boolean;
  /** Its result has a list that is not empty. */
  hasItems?: boolean;
  faults: string[];
}

export function isAccepted(call: CallRow): boolean {
  return call.status === 'ok' && !wasRefused(call);
}

function hasItems(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Object.values(membersOf(value)).some(hasItems);
}

export class ToolProbe {
  readonly calls: CallRow[] = [];
  accepted = 0;
  navigations = 0;
  /** An input that it accepted, from which the others vary. */
  base: unknown;
  /** Why it gets no more calls. */
  ended: string | undefined;
  hasCasesLeft = false;
  #made: Inputs | undefined;
  /** By input, as canonical JSON. */
  readonly #outcomes = new Map<string, Outcome>();
  /** By fault, an input that raised it and has yet to be shrunk, or undefined once it has been. */
  readonly #failing = new Map<string, unknown>();
  #retries = 0;

  constructor(
    public tool: Tool,
    private readonly context: ProbeContext,
  ) {}

  get #inputs(): Inputs {
    return (this.#made ??= new Inputs(this.tool, this.context.known, this.context.shuffle));
  }

  /** The calls that it may have had, if so many shares are to be left. */
  #limit(...kept: number[]): number {
    return kept.reduce((left, share) => left - Math.round(share * this.context.maxCalls), this.context.maxCalls);
  }

  /** Sends valid inputs. Unless this is its last try, a tool that accepts none keeps some calls for another. */
  async sendValid(isLastTry: boolean): Promise<void> {
    const limit = (): number => {
      const isShrinking = [...this.#failing.values()].some((input) => input !== undefined);
      const kept = this.base === undefined && !isLastTry ? SHARES.secondTry : isShrinking ? SHARES.shrinking : 0;
      return this.#limit(SHARES.invalid, SHARES.elsewhere, kept);
    };
    const { first, rest } = this.#inputs.cases();
    const mixed = Array.from({ length: COMBINATIONS }, () => all(...this.context.shuffle(first).slice(0, 3)));
    await this.#try(first, limit);
    // The likeliest ids may all be stale, or another kind of thing's.
    for (const wanted of rest) if (this.base === undefined) await this.#try([wanted], limit);
    await this.#shrinkFailures();
    // Those that were put off to leave room for shrinking.
    this.hasCasesLeft = !(await this.#try(first, limit));
    if (this.tool.safety === 'read' && this.base !== undefined) await this.#try([...rest, ...mixed], limit);
    await this.#shrinkFailures();
  }

  async sendInvalid(): Promise<void> {
    const limit = Math.min(this.calls.length + this.#limit() - this.#limit(SHARES.invalid), this.#limit());
    for (const input of this.#inputs.invalid(this.base ?? this.#inputs.valid(all()))) {
      if (!(await this.#send(input, limit))) return;
    }
  }

  /** Sends an input once more, to wherever the page is now. */
  async repeat(tool: Tool | undefined, input = this.base): Promise<void> {
    const isSame = tool?.definition.json === this.tool.definition.json;
    const hasCalls = this.calls.length < this.#limit(SHARES.invalid);
    if (tool && isSame && hasCalls && input !== undefined) await this.#call(tool, input);
  }

  /** The page's state has changed, so what it refused may now be accepted. */
  forgetRefusals(): void {
    this.#outcomes.clear();
  }

  /** False if there were cases left. They start again from the first input that the tool accepts. */
  async #try(cases: Case[], limit: () => number): Promise<boolean> {
    for (const wanted of cases) {
      const { base } = this;
      const input = this.#inputs.valid(wanted, base);
      if (input === undefined) continue;
      const isNew = !this.#outcomes.has(canonical(input));
      const outcome = await this.#send(input, limit());
      if (!outcome) return false;
      if (base === undefined) {
        if (!outcome.isAccepted) continue;
        this.base = input;
        return this.#try(cases, limit);
      }
      // Varying a search that finds nothing would never run the code for what it finds.
      const isRicher = outcome.hasItems && !this.#outcomes.get(canonical(base))?.hasItems;
      if (isRicher && this.tool.safety === 'read') this.base = input;
      if (isNew && !outcome.isAccepted && outcome.faults.length === 0) await this.#tryAgain(wanted, input, limit());
    }
    return true;
  }

  /** A case may be refused only because it needs an optional member, or because the last write used up its id. */
  async #tryAgain(wanted: Case, input: unknown, limit: number): Promise<void> {
    const used = new Set(this.calls.flatMap((call) => Object.values(membersOf(valueOf(call.input)))));
    const others = [
      this.#inputs.valid(all(wanted, this.#inputs.everyMember), input),
      this.tool.safety === 'read' ? undefined : this.#inputs.withOtherIds(input, used),
    ];
    for (const other of others.filter((each) => each !== undefined && !this.#outcomes.has(canonical(each)))) {
      if (++this.#retries > RETRIES || (await this.#send(other, limit))?.isAccepted) return;
    }
  }

  async #shrinkFailures(): Promise<void> {
    const limit = this.#limit(SHARES.invalid, SHARES.elsewhere);
    for (const [fault, input] of this.#failing) {
      const fails = async (smaller: unknown): Promise<boolean> =>
        this.#inputs.isValid(smaller) && (await this.#send(smaller, limit))?.faults.includes(fault) === true;
      if (input !== undefined) await shrink(input, fails, this.#inputs.isReal);
      this.#failing.set(fault, undefined);
    }
  }

  /** Calls the tool, unless it has had this input already. Undefined if it gets no more calls. */
  async #send(input: unknown, limit: number): Promise<Outcome | undefined> {
    const known = this.#outcomes.get(canonical(input));
    if (known || this.ended || this.calls.length >= limit) return known;
    const tool = await this.context.find();
    if (!tool) return void (this.ended = 'It left the page.');
    if (tool.definition.json !== this.tool.definition.json) {
      [this.tool, this.#made] = [tool, undefined];
      if (!this.#inputs.isValid(input)) return { isAccepted: false, faults: [] };
    }
    const outcome = await this.#call(tool, input);
    if (outcome) this.#outcomes.set(canonical(input), outcome);
    return outcome;
  }

  async #call(tool: Tool, input: unknown): Promise<Outcome | undefined> {
    const { call, faults = [] } = (await this.context.call(tool, input)) ?? {};
    if (!call) return undefined;
    this.calls.push(call);
    if (!this.#inputs.isValid(input)) return { isAccepted: false, faults };
    for (const fault of faults) if (!this.#failing.has(fault)) this.#failing.set(fault, input);
    if (!isAccepted(call)) return { isAccepted: false, faults };
    this.accepted += 1;
    if (call.input.json.length <= LONGEST_TEACHING_INPUT) this.context.known.learn(valueOf(call.output), tool.name);
    return { isAccepted: true, hasItems: hasItems(endingOf(call).result), faults };
  }
}
