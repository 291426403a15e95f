import './protocol.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useStore } from '../../store/store.ts';
import { Checker } from './checker/checker.tsx';
import { PromptsPane } from './prompts-pane.tsx';
import { TrafficPane } from './traffic-pane.tsx';

const COMPONENTS = { Traffic: TrafficPane, Prompts: PromptsPane, 'Check a message': Checker };

export function ProtocolView(): VNode {
  const { protocolPane } = useStore();
  const frame = useRef<HTMLDivElement>(null);
  const Current = COMPONENTS[protocolPane.value];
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
