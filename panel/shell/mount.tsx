import '../styles/theme.css';
import '../styles/base.css';
import '../styles/parts.css';
import '../styles/lists.css';
import '../styles/layout.css';
import './shell.css';
import { type ComponentChildren, type FunctionComponent, render, type VNode } from 'preact';
import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import type { Session } from '../../src/engine/session/session.ts';
import { Button } from '../components/button.tsx';
import { keepUsedEscapes } from '../components/keyboard.ts';
import { EmptyState } from '../components/parts.tsx';
import { acceptDroppedRecordings } from '../recording/drop.ts';
import type { View } from '../store/navigation.ts';
import { onDemand } from '../store/on-demand.ts';
import type { Platform } from '../store/platform.ts';
import { createStore, StoreContext, useStore } from '../store/store.ts';
import { ToolsView } from '../views/tools/tools-view.tsx';
import { Banners } from './banners.tsx';
import { Footer } from './footer.tsx';
import { Toolbar } from './toolbar.tsx';

const COMPONENTS: Record<View, () => FunctionComponent | undefined> = {
  Tools: () => ToolsView,
  Resources: onDemand(async () => (await import('../views/resources/resources-view.tsx')).ResourcesView),
  Timeline: onDemand(async () => (await import('../views/timeline/timeline-view.tsx')).TimelineView),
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
function App(): VNode {
  return <Layout />;
}

/** Draws the panel in this document, which need not be in DevTools. */
export function mountPanel(session: Session, platform: Platform): void {
  const store = createStore(session, platform);
  acceptDroppedRecordings(store.importRecording);
  keepUsedEscapes();
  render(
    <StoreContext value={store}>
      <App />
    </StoreContext>,
    document.body,
  );
  const loadWhatComesNext = (): void => {
    COMPONENTS.Timeline();
    COMPONENTS.Resources();
    void store.startAudit();
  };
  requestAnimationFrame(() => setTimeout(loadWhatComesNext));
}
