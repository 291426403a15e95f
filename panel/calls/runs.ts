import { signal } from '@preact/signals';
import { toolKey } from '../../src/events/digest.ts';
import type { CallRow, Tool } from '../../src/engine/model/types.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import { isLive, liveModel, session } from '../store/log.ts';

export interface Run {
  id: string;
  tool: Tool;
  /** The call that this one repeats, to compare with. */
  earlier: CallRow | undefined;
  cancelAsked?: boolean;
}

/** By tool id: the latest run that the person started. */
export const latestRuns = signal<ReadonlyMap<string, Run>>(new Map());

function remember(run: Run): void {
  latestRuns.value = new Map(latestRuns.value).set(run.tool.id, run);
}

/** The registration that a tool, perhaps from before a reload, has on the live page now. */
export function runnable(tool: Pick<Tool, 'id' | 'ref' | 'document'>): Tool | undefined {
  if (!isLive.value) return undefined;
  const namesakes = surfaceOf(liveModel()).tools.filter((live) => toolKey(live.ref) === toolKey(tool.ref));
  // A frame gets a new number when the page around it reloads.
  const isSameFrame = ({ document }: Tool): boolean =>
    !tool.document.open && !document.top && document.url === tool.document.url;
  return namesakes.find((live) => live.id === tool.id) ?? namesakes.find(isSameFrame);
}

export function startRun(tool: Tool, input: string, earlier?: CallRow): void {
  const id = crypto.randomUUID();
  remember({ id, tool, earlier });
  session.send(tool.document.id, { type: 'run', run: id, input, ...tool.ref });
}

export function cancelRun(run: Run): void {
  remember({ ...run, cancelAsked: true });
  session.send(run.tool.document.id, { type: 'cancel', run: run.id });
}
