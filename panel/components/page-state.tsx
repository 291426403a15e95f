import type { ComponentProps, VNode } from 'preact';
import { whyNoTools } from '../../src/engine/calls/no-tools.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import { useStore } from '../store/store.ts';
import { Button } from './button.tsx';
import { EmptyState } from './parts.tsx';
import { SourceLink } from './source-link.tsx';

const FLAG = 'chrome://flags/#enable-webmcp-testing';
const UNREACHED = {
  outdated: { title: 'Reopen DevTools', text: 'This panel belongs to an earlier copy of the extension.' },
  forbidden: {
    title: 'Extensions cannot enter this page',
    text: 'Chrome keeps them out of its own pages, error pages and the Web Store. Go to your site. For a file:// page, turn on “Allow access to file URLs” in the extension’s details.',
  },
};

export function ReloadButton(): VNode {
  const { liveModel, platform } = useStore();
  const reload = (): void => void platform.reloadToRecord([...liveModel().open]);
  return <Button text="Reload to record from the start" onClick={reload} />;
}

/** What the browser saw go wrong on a page with no tools. */
export function NoToolsCauses(): VNode {
  const { isLive, shownModel } = useStore();
  const { top, runtimes } = surfaceOf(shownModel());
  const causes = whyNoTools(shownModel()).filter(({ kind }) => kind !== 'browser');
  return (
    <>
      {causes.map(({ kind, text, source }, index) => (
        <p key={index} class={`notice cause ${kind === 'sign-in' ? '' : 'warning'}`} data-cause={kind}>
          {text} {kind === 'sign-in' && 'Its tools may appear once you sign in.'}
          {source && <SourceLink source={source} />}
        </p>
      ))}
      {isLive.value && top && !top.watched && (top.late || runtimes.length > 0) && (
        <p class="notice cause cluster">
          Recording began after this page had loaded, so an error or a bad token may have gone unseen. <ReloadButton />
        </p>
      )}
    </>
  );
}

/** Says why the page as a whole has nothing to show. If it has a runtime, the props say why the view is empty. */
export function EmptyPage(props: ComponentProps<typeof EmptyState>): VNode {
  const { platform, reach, recording, shownModel } = useStore();
  const { top, runtimes } = surfaceOf(shownModel());
  if (runtimes.length > 0 || recording.value) return <EmptyState {...props} />;
  const state = reach.value;
  if (state === 'outdated' || state === 'forbidden') return <EmptyState {...UNREACHED[state]} state={state} />;
  if (!top) return <EmptyState title="Connecting…" state="connecting" />;
  if (!top.secure) {
    return (
      <EmptyState title="WebMCP needs a secure origin" state="insecure">
        <p>
          <code>{top.origin}</code> is insecure, so the browser offers no <code>document.modelContext</code> here. Serve
          the page over HTTPS, or from localhost.
        </p>
      </EmptyState>
    );
  }
  return (
    <EmptyState title="No WebMCP on this page" state="no-runtime">
      <NoToolsCauses />
      <p>
        It has no <code>document.modelContext</code>. Turn on Chrome’s flag at{' '}
        <Button text={FLAG} look="link" onClick={() => platform.openTab(FLAG)} /> and restart the browser, or add a
        polyfill to the page:
      </p>
      <pre>{"npm install @mcp-b/global\nimport '@mcp-b/global';"}</pre>
    </EmptyState>
  );
}
