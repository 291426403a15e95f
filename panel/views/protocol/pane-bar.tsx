import type { ComponentChildren, VNode } from 'preact';
import { Button } from '../../components/button.tsx';
import { PROTOCOL_PANES } from '../../store/navigation.ts';
import { useStore } from '../../store/store.ts';

/** The view's own toolbar: the choice of pane, then that pane's controls. */
export function PaneBar({ children }: { children?: ComponentChildren }): VNode {
  const { protocolPane } = useStore();
  return (
    <div class="bar protocol-bar">
      <div class="segments" role="group" aria-label="Protocol panes">
        {PROTOCOL_PANES.map((name) => (
          <Button
            text={name}
            key={name}
            aria-pressed={protocolPane.value === name}
            onClick={() => (protocolPane.value = name)}
          />
        ))}
      </div>
      {children}
    </div>
  );
}
