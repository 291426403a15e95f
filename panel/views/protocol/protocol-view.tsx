import './protocol.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Checker } from './checker/checker.tsx';
import { PromptsPane } from './prompts/prompts-pane.tsx';
import { pane } from './selection.ts';
import { TrafficPane } from './traffic-pane.tsx';

const COMPONENTS = { Traffic: TrafficPane, Prompts: PromptsPane, 'Check a message': Checker };

export function ProtocolView(): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const Current = COMPONENTS[pane.value];
  // Each pane draws its own toolbar, so the button that had the focus has just been replaced.
  useLayoutEffect(() => {
    if (document.activeElement !== document.body) return;
    const find = (selector: string): HTMLElement | null | undefined => frame.current?.querySelector(selector);
    (find('.checker textarea') ?? find('.segments [aria-pressed=true]'))?.focus();
  }, [Current]);
  return (
    <div ref={frame} class="pane">
      <Current />
    </div>
  );
}
