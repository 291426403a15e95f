import './shell.css';
import type { ComponentChildren, FunctionComponent, VNode } from 'preact';
import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from '../components/button.tsx';
import { EmptyState } from '../components/parts.tsx';
import type { View } from '../store/navigation.ts';
import { onDemand } from '../store/on-demand.ts';
import { useStore } from '../store/store.ts';
import { ResourcesView } from '../views/resources/resources-view.tsx';
import { TimelineView } from '../views/timeline/timeline-view.tsx';
import { ToolsView } from '../views/tools/tools-view.tsx';
import { Banners } from './banners.tsx';
import { Footer } from './footer.tsx';
import { Toolbar } from './toolbar.tsx';

const COMPONENTS: Record<View, () => FunctionComponent | undefined> = {
  Tools: () => ToolsView,
  Resources: () => ResourcesView,
  Timeline: () => TimelineView,
  Protocol: onDemand(async () => (await import('../views/protocol/protocol-view.tsx')).ProtocolView),
  Audit: onDemand(async () => (await import('../views/audit/audit-view.tsx')).AuditView),
};

/** A fault in one view leaves the log and the other views working. */
function Contained({ children }: { children: ComponentChildren }): VNode {
  const [fault, retry] = useErrorBoundary() as [unknown, () => void];
  if (!fault) return <>{children}</>;
  return (
    <EmptyState title="This view could not be drawn" state="fault">
      <pre>{fault instanceof Error ? fault.message : 'Unknown error'}</pre>
      <p>Recording continues, and the other views still work.</p>
      <Button text="Try again" onClick={retry} />
    </EmptyState>
  );
}

function Layout(): VNode {
  const { view } = useStore();
  const Current = COMPONENTS[view.value]();
  const main = useRef<HTMLElement>(null);
  const drawn = useRef(Current);
  useLayoutEffect(() => {
    // A link to another view goes with the view that it was in, and takes the focus with it.
    const isLost = drawn.current !== Current && document.hasFocus() && document.activeElement === document.body;
    drawn.current = Current;
    const target = main.current?.querySelector<HTMLElement>('.detail') ?? main.current?.querySelector('.list');
    if (isLost) target?.focus({ preventScroll: true });
  }, [Current]);
  return (
    <>
      <Toolbar />
      <main ref={main} class="pane" aria-label={view.value}>
        <Banners />
        <Contained key={view.value}>{Current && <Current />}</Contained>
      </main>
      <Footer />
    </>
  );
}

/**
 * An element that is passed as a child keeps what it first drew, and so a model that has been cleared or trimmed.
 * Layout is passed as none, and makes its own children afresh for each model.
 */
export function App(): VNode {
  return <Layout />;
}
