import { signal } from '@preact/signals';
import { getOrCreate } from '../../src/common/maps.ts';
import { messageOf } from '../../src/common/text.ts';
import { within } from '../../src/common/within.ts';
import { successorOf } from '../../src/engine/calls/tools.ts';
import { frameLabel } from '../../src/engine/model/surface.ts';
import type { CallRow, Tool } from '../../src/engine/model/types.ts';
import { toolKey } from '../../src/events/digest.ts';
import { ToolArguments } from './drafts.ts';
import { LogState } from './log.ts';
import { ViewNavigation } from './navigation.ts';

/** How long a run waits for a tool that is being registered again. */
const RETURN_MS = 1000;

export interface Run {
  id: string;
  tool: Tool;
  /** The call that this one repeats, to compare with. */
  earlier: CallRow | undefined;
  cancellation: AbortController;
  /** The page has not yet said that the call began. */
  isWaiting: boolean;
  /** Why no call was made. */
  refusal?: string;
}

/** The calls that the person starts, and their arguments. */
export class Runs {
  /** By tool id. */
  readonly latestRuns = signal<ReadonlyMap<string, Run>>(new Map());
  readonly #log: LogState & ViewNavigation;
  readonly #arguments = new Map<string, ToolArguments>();

  constructor(log: LogState & ViewNavigation) {
    this.#log = log;
  }

  /** The same for a tool after it is registered again, or its page or frame reloads. */
  argumentsOf = (tool: Tool): ToolArguments => {
    const { origin } = tool.document;
    const key = `${origin} ${frameLabel(tool.document)} ${toolKey(tool.ref)}`;
    const create = (): ToolArguments => new ToolArguments(`arguments ${origin} ${tool.name}`, this.#log.platform);
    const known = getOrCreate(this.#arguments, key, create);
    known.definition = { inputSchema: tool.inputSchema, passwords: tool.passwords };
    return known;
  };

  editAndRun = async (tool: Tool, earlier: CallRow): Promise<void> => {
    await this.argumentsOf(tool).loadCall(earlier);
    this.#log.showTool(tool.log, 'Run');
  };

  /** The registration that a call's tool, perhaps from before a reload, has on the live page now. */
  runnable = ({ log, ref, document }: CallRow): Tool | undefined =>
    this.#log.isLive.value ? successorOf(this.#log.liveModel(), { id: log.id, ref, document }) : undefined;

  /** Does nothing while the tool's last run is still waiting for the page. */
  startRun = (tool: Tool, input: string, earlier?: CallRow): void => {
    if (this.latestRuns.peek().get(tool.id)?.isWaiting) return;
    const run = { id: crypto.randomUUID(), tool, earlier, cancellation: new AbortController(), isWaiting: true };
    this.latestRuns.value = new Map(this.latestRuns.value).set(tool.id, run);
    this.#send(run, input).catch((error) => {
      if (!run.cancellation.signal.aborted) this.#stopWaiting(run, messageOf(error));
    });
  };

  cancelRun = (run: Run): void => {
    run.cancellation.abort();
    this.#stopWaiting(run);
  };

  async #send(run: Run, input: string): Promise<void> {
    const { session } = this.#log;
    const { id, tool, cancellation } = run;
    // A paused page queues what it is sent, and a queued call could not be taken back.
    await session.reached(tool.document.id, cancellation.signal);
    const live = await within(RETURN_MS, (late) => session.until(() => successorOf(session.model, tool), late));
    if (!live) throw new Error(`${tool.name} is no longer registered.`);
    await session.run(live, input, { id, signal: cancellation.signal, onProgress: () => this.#stopWaiting(run) });
  }

  #stopWaiting({ id, tool }: Run, refusal?: string): void {
    const latest = this.latestRuns.peek().get(tool.id);
    if (latest?.id !== id || !latest.isWaiting) return;
    this.latestRuns.value = new Map(this.latestRuns.peek()).set(tool.id, { ...latest, isWaiting: false, refusal });
  }
}
