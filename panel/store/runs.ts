import { signal } from '@preact/signals';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import type { CallRow, Tool } from '../../src/engine/model/types.ts';
import { toolKey } from '../../src/events/digest.ts';
import { LogState, shownInLog } from './log.ts';

export interface Run {
  id: string;
  tool: Tool;
  /** The call that this one repeats, to compare with. */
  earlier: CallRow | undefined;
  cancellation: AbortController;
}

/** The calls that the person starts. */
export class Runs {
  /** By tool id. */
  readonly latestRuns = signal<ReadonlyMap<string, Run>>(new Map());
  readonly #log: LogState;

  constructor(log: LogState) {
    this.#log = log;
  }

  /** The registration that a tool, perhaps from before a reload, has on the live page now. */
  runnable = (tool: Pick<Tool, 'id' | 'ref' | 'document'>): Tool | undefined => {
    if (!this.#log.isLive.value) return undefined;
    const namesakes = surfaceOf(this.#log.liveModel()).tools.filter((live) => toolKey(live.ref) === toolKey(tool.ref));
    // A frame gets a new number when the page around it reloads.
    const isSameFrame = ({ document }: Tool): boolean =>
      !tool.document.open && !document.top && document.url === tool.document.url;
    return namesakes.find((live) => live.id === tool.id) ?? namesakes.find(isSameFrame);
  };

  startRun = (tool: Tool, input: string, earlier?: CallRow): void => {
    const run = { id: crypto.randomUUID(), tool, earlier, cancellation: new AbortController() };
    this.#remember(run);
    shownInLog(this.#log.session.run(tool, input, { id: run.id, signal: run.cancellation.signal }));
  };

  cancelRun = (run: Run): void => {
    run.cancellation.abort();
    this.#remember({ ...run });
  };

  #remember(run: Run): void {
    this.latestRuns.value = new Map(this.latestRuns.value).set(run.tool.id, run);
  }
}
