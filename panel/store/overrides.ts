import { computed, type ReadonlySignal, type Signal, signal } from '@preact/signals';
import { getOrCreate } from '../../src/common/maps.ts';
import { messageOf } from '../../src/common/text.ts';
import { heldAt } from '../../src/engine/calls/calls.ts';
import { isWhole, valueOf } from '../../src/engine/model/snapshots.ts';
import type { CallRow, Tool } from '../../src/engine/model/types.ts';
import type { ToolOverride } from '../../src/engine/session/overrides.ts';
import type { OverrideRule } from '../../src/events/overrides.ts';
import type { Snapshot } from '../../src/events/values.ts';
import { LogState } from './log.ts';
import { ViewNavigation } from './navigation.ts';

/** What has been typed for a tool's override. Each kind keeps its own, whichever is chosen. */
export interface OverrideForm {
  kind: OverrideRule['kind'];
  delay: string;
  message: string;
  /** Until it is typed, the editor shows `chosen`, or else the tool's last real result. */
  json?: string;
  /** The result of the call that the override was opened from. */
  chosen?: string;
  before: boolean;
  after: boolean;
}

export const DEFAULT_MESSAGE = 'The service is unavailable.';

/** A captured value as the editor shows it. Undefined if it is not held whole. */
export function editableText(snapshot: Snapshot | undefined): string | undefined {
  return snapshot && isWhole(snapshot) ? JSON.stringify(valueOf(snapshot), null, 2) : undefined;
}

/** One wait of one call. It outlasts Clear, which makes the rows afresh. */
export function holdKey({ document, number, override }: CallRow, held = override?.held): string {
  return `${document.id} ${number} ${held}`;
}

/** The overrides of the live page, and the calls that they hold. */
export class OverrideState {
  readonly overrides: ReadonlySignal<readonly ToolOverride[]>;
  /** The wait that the person has asked to see, which takes the focus once it is drawn. */
  readonly holdToFocus = signal<string | undefined>(undefined);
  readonly #store: LogState & ViewNavigation;
  readonly #forms = new Map<string, Signal<OverrideForm>>();

  constructor(store: LogState & ViewNavigation) {
    this.#store = store;
    this.overrides = computed(() => store.liveModel() && store.session.overrides.all);
  }

  /** A recording's tools have none. */
  overrideOf = ({ document, name, form }: Tool): ToolOverride | undefined =>
    this.#store.recording.value || form
      ? undefined
      : this.overrides.value.find((override) => override.origin === document.origin && override.name === name);

  setOverride = (origin: string, name: string, rule: OverrideRule | undefined): void =>
    this.#report(this.#store.session.overrides.set(origin, name, rule));

  turnOverrides = (isOn: boolean): void => this.#report(this.#store.session.overrides.turn(isOn));

  /** Oldest first. A held call outlasts its override. */
  heldCalls = (tool?: Tool): CallRow[] => {
    const { open } = this.#store.liveModel();
    if (!this.#store.session.overrides.wasUsed) return [];
    const held = [...open].flatMap(({ calls }) => [...calls.values()].filter(heldAt));
    return held.filter(({ log }) => log === (tool?.log ?? log)).sort((a, b) => a.time - b.time);
  };

  showHeld = (row: CallRow): void => {
    this.#store.showRow(row);
    this.holdToFocus.value = holdKey(row);
  };

  overrideFormOf = ({ document, name }: Tool): Signal<OverrideForm> =>
    getOrCreate(this.#forms, `${document.origin} ${name}`, () =>
      signal({ kind: 'result', delay: '2000', message: DEFAULT_MESSAGE, before: true, after: false }),
    );

  /** Opens a tool's override. From a call, that starts with the call's own outcome. */
  showOverride = (tool: Tool, from?: CallRow): void => {
    const form = this.overrideFormOf(tool);
    const json = editableText(from?.output);
    if (json !== undefined) form.value = { ...form.value, kind: 'result', chosen: json, json: undefined };
    else if (from?.error) form.value = { ...form.value, kind: 'error', message: from.error.message };
    this.#store.showTool(tool.log, 'Override');
  };

  #report(change: Promise<void>): void {
    change.catch((error) => (this.#store.notice.value = { isError: true, text: messageOf(error) }));
  }
}
