import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { isPending } from '../../../src/engine/calls/calls.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Button } from '../../components/button.tsx';
import { useStore, viewState } from '../../store/store.ts';

/** By document and tool: what withdraws the break. */
const useBreaks = viewState(() => signal<ReadonlyMap<string, AbortController>>(new Map()));

function meaningFor({ form, late }: Tool): string {
  if (late) return 'This tool was registered before WebMCP Lens could see it, so its handler is not known';
  return `Pause in Sources, in this ${form ? 'form’s submit listener' : 'tool’s handler'}, whoever calls it`;
}

export function BreakButton({ tool }: { tool: Tool }): VNode {
  const { notice, platform, session } = useStore();
  const breaks = useBreaks();
  const key = `${tool.document.id} ${tool.id}`;

  async function awaitCall(controller: AbortController): Promise<void> {
    const since = session.model.toolLogs.get(tool.id)?.rows.at(-1)?.id ?? 0;
    const isOver = (): boolean => {
      const call = session.model.toolLogs.get(tool.id)?.rows.at(-1);
      // A form's listener runs only when the call's wait is over.
      const isUsed = call !== undefined && call.id > since && !(tool.form && isPending(call));
      return isUsed || !session.model.documents.get(tool.document.id)?.open;
    };
    if (!(await platform.breakOnNextCall(tool, true))) {
      notice.value = { isError: true, text: 'No break was set: DevTools could not reach the tool in its frame.' };
      return;
    }
    // The button reads as pressed only from now, when a call would really pause.
    breaks.value = new Map(breaks.value).set(key, controller);
    await session.until(isOver, controller.signal).catch(() => {});
    breaks.value = new Map([...breaks.value].filter(([other]) => other !== key));
    await platform.breakOnNextCall(tool, false);
  }

  const set = breaks.value.get(key);
  return (
    <Button
      text="Break on next call"
      look="chip"
      title={meaningFor(tool)}
      disabled={tool.late}
      aria-pressed={set !== undefined}
      onClick={() => (set ? set.abort() : void awaitCall(new AbortController()))}
    />
  );
}
