import type { ComponentChildren, VNode } from 'preact';
import { pane, PANES } from './selection.ts';

/** The view's own toolbar: the choice of pane, then that pane's controls. */
export function PaneBar({ children }: { children?: ComponentChildren }): VNode {
  return (
    <div class="bar protocol-bar">
      <div class="segments" role="group" aria-label="Protocol panes">
        {PANES.map((name) => (
          <button key={name} type="button" aria-pressed={pane.value === name} onClick={() => (pane.value = name)}>
            {name}
          </button>
        ))}
      </div>
      {children}
    </div>
  );
}
