import { formatNumber, megabytes } from '../../common/text.ts';
import type { Command } from '../../events/commands.ts';
import type { DocumentInfo } from '../../events/events.ts';
import { LONGEST_DELAY_MS, TEXT_LENGTH, VALUE_SIZE } from '../../events/limits.ts';
import type { Decision, OverrideRule } from '../../events/overrides.ts';
import type { CallRow, Tool } from '../model/types.ts';
import type { SessionAccess } from './host.ts';

/** It holds for every tool of this name in the frames of this origin. */
export interface ToolOverride {
  origin: string;
  name: string;
  rule: OverrideRule;
  isOn: boolean;
}

/** As an override's origin: that of the next page to load. */
export const NEXT_PAGE = '';

/** Why an override would not reach this tool's calls, if it would not. */
export function overrideObstacle({ form, late, document }: Tool): string | undefined {
  if (form) return 'A form tool has no handler to replace: the browser fills in the form and submits it.';
  if (document.blind) return 'This page’s model context is frozen, so its handlers cannot be replaced.';
  if (late && document.watched) return 'This tool was registered where its handler cannot be seen or replaced.';
  if (late || document.late) return 'This tool was registered before recording began. Reload the page to override it.';
  return undefined;
}

/** Why a rule or a decision cannot be sent, if it cannot. */
export function ruleFault(rule: OverrideRule | Decision): string | undefined {
  if (rule.kind === 'delay' && !(rule.ms >= 0 && rule.ms <= LONGEST_DELAY_MS))
    return `The delay must be a number of milliseconds from 0 to ${formatNumber(LONGEST_DELAY_MS)}.`;
  if (rule.kind === 'error' && rule.message.length > TEXT_LENGTH)
    return `The message is over the limit of ${formatNumber(TEXT_LENGTH)} characters.`;
  if (rule.kind === 'hold' && !rule.before && !rule.after) return 'Choose at least one moment to hold the call at.';
  const isTooLong = 'json' in rule && (rule.json ?? '').length > VALUE_SIZE;
  return isTooLong ? `The JSON is over the limit of ${megabytes(VALUE_SIZE)}.` : undefined;
}

/** One tab's overrides. They are kept here alone, so they end with the session. */
export class Overrides {
  all: readonly ToolOverride[] = [];
  wasUsed = false;

  constructor(private readonly session: SessionAccess) {}

  /** Sets an override or, with no rule, removes it. Resolves once that holds for the next call, and the next load. */
  async set(origin: string, name: string, rule: OverrideRule | undefined): Promise<void> {
    const fault = rule && ruleFault(rule);
    if (fault) throw new RangeError(fault);
    const others = this.all.filter((override) => override.origin !== origin || override.name !== name);
    this.all = rule ? [...others, { origin, name, rule, isOn: true }] : others;
    await this.#publish();
  }

  /** Turns them all on or off. One that is set afterwards is on, and leaves the others as they are. */
  turn(isOn: boolean): Promise<void> {
    this.all = this.all.map((override) => ({ ...override, isOn }));
    return this.#publish();
  }

  /** Lets a held call go on. */
  decide({ document, number }: CallRow, decision: Decision): void {
    const fault = ruleFault(decision);
    if (fault) throw new RangeError(fault);
    this.session.host.send(document.id, { type: 'decide', call: number, decision });
  }

  /** Gives a document that has just connected its overrides. */
  sendToNewDocument(doc: string, { origin, top }: DocumentInfo): void {
    if (!this.wasUsed) return;
    if (top && this.all.some((override) => override.origin === NEXT_PAGE)) {
      this.all = this.all.map((override) => (override.origin === NEXT_PAGE ? { ...override, origin } : override));
      this.#publish().catch(() => undefined);
    } else this.session.host.send(doc, this.#commandFor(origin));
  }

  #commandFor(origin: string): Command {
    const own = this.all.filter((override) => override.isOn && override.origin === origin);
    return { type: 'overrides', rules: Object.fromEntries(own.map(({ name, rule }) => [name, rule])) };
  }

  async #publish(): Promise<void> {
    const origins = [...new Set(this.all.flatMap(({ origin, isOn }) => (isOn ? origin : [])))];
    const documents = [...this.session.model().open];
    this.wasUsed = true;
    this.session.changed();
    await Promise.all([
      this.session.host.expectOverrides?.(origins),
      ...documents.map(({ id, origin }) => this.session.tell(this.#commandFor(origin), [id])),
    ]);
  }
}
