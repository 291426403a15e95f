import type { VNode } from 'preact';
import { megabytes, plural } from '../../src/common/format.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import { LOG_SIZE } from '../../src/events/limits.ts';
import { ReloadButton } from '../components/page-state.tsx';
import { OverrideBanner } from '../overrides/marks.tsx';
import { ProbeBanner } from '../probe/probe-button.tsx';
import { RecordingBanners } from '../recording/recording-banners.tsx';
import { useStore } from '../store/store.ts';

function MissedCallsBanner(): VNode | null {
  const { isLive, shownLog } = useStore();
  const { tools, resources } = surfaceOf(shownLog().model);
  if (tools.some((tool) => tool.document.blind)) {
    return (
      <div class="banner" data-banner="frozen">
        <p>This page’s model context is frozen, so only calls made from this panel can be logged.</p>
      </div>
    );
  }
  if (!isLive.value) return null;
  const lateTools = tools.filter((tool) => tool.late && !tool.form);
  const inLateDocuments = [...tools, ...resources].filter(({ document }) => document.late);
  if ([...lateTools, ...inLateDocuments].some(({ document }) => !document.watched)) {
    return (
      <div class="banner" data-banner="late">
        <p>Recording began after this page had loaded, so some calls and changes may be missed.</p>
        <ReloadButton />
      </div>
    );
  }
  return lateTools.length === 0 ? null : (
    <div class="banner" data-banner="unwrapped">
      <p>Some tools were registered where this panel cannot see, so only calls through the context are logged.</p>
    </div>
  );
}

/** What limits the truth of everything below. */
export function Banners(): VNode {
  const { reach, recording, shownLog } = useStore();
  const { droppedPayloads } = shownLog();
  return (
    <>
      <RecordingBanners />
      <OverrideBanner />
      {reach.value === 'outdated' && !recording.value && (
        <div class="banner" data-banner="outdated" role="alert">
          <p>WebMCP Lens was updated or turned off, and has stopped recording. Close and reopen DevTools.</p>
        </div>
      )}
      <MissedCallsBanner />
      <ProbeBanner />
      {droppedPayloads > 0 && (
        <div class="banner" data-banner="dropped">
          <p>
            The log reached its {megabytes(LOG_SIZE)} limit and gave up its oldest {plural(droppedPayloads, 'value')}.
            Counts are still exact.
          </p>
        </div>
      )}
    </>
  );
}
