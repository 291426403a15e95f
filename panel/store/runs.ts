import { signal } from '@preact/signals';
import { messageOf } from '../../src/common/text.ts';
import { within } from '../../src/common/within.ts';
import { successorOf } from '../../src/engine/calls/tools.ts';
import type { CallRow, Tool } from '../../src/engine/model/types.ts';
import { LogState } from './log.ts';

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

/** The calls that the person starts. */
export class Runs {
  /** By tool id. */
  readonly latestRuns = signal<ReadonlyMap<string, Run>>(new Map());
  readonly #log: LogState;

  constructor(log: LogState) {
    this.#log = log;
  }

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
