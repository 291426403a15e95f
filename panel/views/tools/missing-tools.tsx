import type { VNode } from 'preact';
import { clip } from '../../../src/common/text.ts';
import { callsLeadingTo } from '../../../src/engine/calls/calls.ts';
import { frameLabel, surfaceOf } from '../../../src/engine/model/surface.ts';
import { CallOutcome } from '../../calls/outcome.tsx';
import { Button } from '../../components/button.tsx';
import { NoToolsCauses } from '../../components/page-state.tsx';
import { EmptyState, Section } from '../../components/parts.tsx';
import { useStore } from '../../store/store.ts';

// What the list of tools leaves out, and why.

const NAMED_FRAMES = 3;

/** In these the browser defines no `modelContext`, so their code has nothing to be rejected by. */
export function InsecureFrames(): VNode | null {
  const { open } = useStore().shownModel();
  const frames = [...open].filter(
    ({ top, secure, runtimes, url }) => !top && !secure && runtimes.length === 0 && url.startsWith('http'),
  );
  if (frames.length === 0) return null;
  const names = frames.slice(0, NAMED_FRAMES).map((frame) => clip(frameLabel(frame), 60));
  const rest = frames.length > names.length ? ` and ${frames.length - names.length} more` : '';
  return (
    <p class="notice warning" data-testid="insecure-frames">
      No tools can come from <code>{names.join(', ')}</code>
      {rest}: a frame that is not a secure context has no WebMCP. Serve it over HTTPS, or from localhost.
    </p>
  );
}

/** The tool has gone with its page, and its result would go unseen. */
function CallThatLedHere(): VNode | null {
  const model = useStore().shownModel();
  const { top } = surfaceOf(model);
  const call = top && callsLeadingTo(model, top).findLast(({ nextPage }) => nextPage);
  if (!call) return null;
  return (
    <Section title={`The call of ${clip(call.name, 60)} ended on this page`}>
      <CallOutcome row={call} />
    </Section>
  );
}

export function NoTools(): VNode {
  const { filterTimeline, shownModel } = useStore();
  const { runtimes } = surfaceOf(shownModel());
  const rejected = shownModel().made.some(
    (row) => row.kind === 'registration' && row.change === 'rejected' && !row.withdrawn,
  );
  return (
    <EmptyState title="No tools are registered" state="no-tools">
      <CallThatLedHere />
      <NoToolsCauses />
      <InsecureFrames />
      <p>
        WebMCP is here{runtimes.length > 0 && ` (${clip(runtimes.join(' + '), 80)})`}, and the page has registered no
        tool. One appears as soon as it does:
      </p>
      <pre>{`document.modelContext.registerTool({
  name: 'greet',
  description: 'Say hello.',
  execute: () => 'Hello',
});`}</pre>
      {rejected && (
        <Button text="Show rejected registrations" onClick={() => filterTimeline('rejected', ['registrations'])} />
      )}
    </EmptyState>
  );
}
