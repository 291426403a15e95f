import { type ComponentChildren, type FunctionComponent, render, type VNode } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { clip, formatNumber, megabytes, plural } from '../../src/common/text.ts';
import { trialVerdict } from '../../src/engine/model/origin-trial.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import type { Model, PageDocument } from '../../src/engine/model/types.ts';
import type { Session } from '../../src/engine/session/session.ts';
import { LOG_SIZE } from '../../src/events/limits.ts';
import { Button } from '../components/button.tsx';
import { keepFocus, keepUsedEscapes } from '../components/keyboard.ts';
import { ReloadButton } from '../components/page-state.tsx';
import { Banner, EmptyState } from '../components/parts.tsx';
import { OverrideBanner } from '../overrides/marks.tsx';
import { ProbeBanner } from '../probe/probe-button.tsx';
import { acceptDroppedRecordings, RecordingBanners } from '../recording/import-export.tsx';
import type { View } from '../store/navigation.ts';
import { onDemand } from '../store/on-demand.ts';
import type { Platform } from '../store/platform.ts';
import { createStore, StoreContext, useStore } from '../store/store.ts';
import { ToolsView } from '../views/tools/tools-view.tsx';
import { Toolbar } from './toolbar.tsx';
import '../styles/base.css';
import '../styles/layout.css';
import '../styles/lists.css';
import '../styles/parts.css';
import '../styles/theme.css';
import './shell.css';

const MISSED_CALLS = {
  frozen: 'This page’s model context is frozen, so only calls made from this panel can be logged.',
  late: 'Recording began after this page had loaded, so some calls and changes may be missed.',
  unwrapped: 'Some tools were registered where this panel cannot see, so only calls through the context are logged.',
};
const OUTDATED = 'WebMCP Lens was updated or turned off, and has stopped recording. Close and reopen DevTools.';

function whyCallsAreMissed(model: Model, isLive: boolean): keyof typeof MISSED_CALLS | undefined {
  const { tools, resources } = surfaceOf(model);
  if (tools.some((tool) => tool.document.blind)) return 'frozen';
  if (!isLive) return undefined;
  const lateTools = tools.filter((tool) => tool.late && !tool.form);
  const inLateDocuments = [...tools, ...resources].filter(({ document }) => document.late);
  if ([...lateTools, ...inLateDocuments].some(({ document }) => !document.watched)) return 'late';
  return lateTools.length > 0 ? 'unwrapped' : undefined;
}

/** What limits the truth of everything below. */
function Banners(): VNode {
  const { isLive, reach, recording, shownLog } = useStore();
  const { droppedPayloads, model } = shownLog();
  const missed = whyCallsAreMissed(model, isLive.value);
  const dropped = `The log reached its ${megabytes(LOG_SIZE)} limit and gave up its oldest ${plural(droppedPayloads, 'value')}.`;
  return (
    <>
      <RecordingBanners />
      <OverrideBanner />
      {reach.value === 'outdated' && !recording.value && <Banner name="outdated" role="alert" text={OUTDATED} />}
      {missed && (
        <Banner name={missed} text={MISSED_CALLS[missed]}>
          {missed === 'late' && <ReloadButton />}
        </Banner>
      )}
      <ProbeBanner />
      {droppedPayloads > 0 && <Banner name="dropped" text={`${dropped} Counts are still exact.`} />}
    </>
  );
}

/** What turned WebMCP on here. Undefined where that is not known, as in a recording from before tokens were read. */
function whyOn(document: PageDocument, hasFlag: boolean | undefined): string | undefined {
  const verdict = trialVerdict(document);
  if (document.native === undefined) return undefined;
  if (!document.native) return 'polyfill';
  if (verdict?.status === 'valid') return `trial token until ${verdict.lastDay}`;
  if (hasFlag ?? document.trial?.header) return 'flag';
  return hasFlag === false ? 'trial token' : undefined;
}

function Footer(): VNode {
  const { filterTimeline, platform, recording, shownModel } = useStore();
  const model = shownModel();
  const { tools, resources, runtimes, top } = surfaceOf(model);
  const { calls, failed, changes } = model.totals;
  const runtime = clip(runtimes.join(' + '), 80) || 'no runtime';
  const inUse = top?.runtimes.length ? top : tools[0]?.document;
  const reason = inUse && whyOn(inUse, recording.value ? undefined : platform.hasWebMcpFlag);
  const failures = `${formatNumber(failed)} failed`;
  return (
    <footer class="footer" data-testid="totals">
      <span class="ellipsis" title={runtime}>
        {runtime}
      </span>{' '}
      {reason && !runtime.includes(reason) && (
        <span class="ellipsis" title={reason}>
          ({reason})
        </span>
      )}{' '}
      <span class="totals">
        · {plural(tools.length, 'tool')} · {plural(resources.length, 'resource')} · {plural(calls, 'call')} ·{' '}
        {failed > 0 ? (
          <Button text={failures} look="link quiet error" onClick={() => filterTimeline('status:failed')} />
        ) : (
          failures
        )}{' '}
        · {plural(changes, 'change')}
      </span>
    </footer>
  );
}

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
  return (
    <>
      <Toolbar />
      <main class="pane" aria-label={view.value}>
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
  keepFocus(document.querySelector('main') ?? document.body);
  const loadWhatComesNext = (): void => {
    COMPONENTS.Timeline();
    COMPONENTS.Resources();
    void store.startAudit();
  };
  requestAnimationFrame(() => setTimeout(loadWhatComesNext));
}
