import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { clip } from '../../src/common/text.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import type { WatchedOrigins } from '../../src/events/watched-origins.ts';
import { CloseButton, IconButton } from '../components/button.tsx';
import { Checkbox, Count, Popover, Section, Setting, Tabs } from '../components/parts.tsx';
import { OverrideSign } from '../overrides/marks.tsx';
import { RecordingButtons } from '../recording/import-export.tsx';
import { VIEWS } from '../store/navigation.ts';
import { useStore } from '../store/store.ts';
import { AuditCount } from '../views/audit/marks.tsx';

function Removable({ text, label, onRemove }: { text: string; label: string; onRemove: () => unknown }): VNode {
  return (
    <div class="cluster">
      <span class="spacer ellipsis">{text}</span>
      <CloseButton label={label} onClick={onRemove} />
    </div>
  );
}

function WatchedSites(): VNode | null {
  const { platform } = useStore();
  const [watched, setWatched] = useState<WatchedOrigins>();
  const load = (): Promise<void> => platform.loadWatchedOrigins().then(setWatched);
  useEffect(() => void load(), []);
  if (!watched) return null;
  const watchEverySite = (everySite: boolean): void => {
    setWatched({ ...watched, everySite });
    void platform.watchEverySite(everySite).finally(load);
  };
  const unwatch = (origin: string): Promise<void> => platform.unwatchOrigin(origin).then(load);
  return (
    <>
      <Checkbox checked={watched.everySite} onChange={watchEverySite}>
        Watch every site
      </Checkbox>
      <p class="hint muted">Counts tools on the icon everywhere, by running a script in every page that you open.</p>
      <Section title="Watched origins">
        <p class="muted">
          Loopback and any origin below are recorded from their first script, even with DevTools closed. An origin is
          added when this panel finds tools or resources on it.
        </p>
        {watched.origins.map((origin) => (
          <Removable key={origin} text={origin} label={`Stop watching ${origin}`} onRemove={() => unwatch(origin)} />
        ))}
      </Section>
    </>
  );
}

function Settings(): VNode {
  const { changeSettings, settings } = useStore();
  const { reread, paused } = settings.value;
  const resume = (uri: string): void => changeSettings({ paused: paused.filter((other) => other !== uri) });
  return (
    <div class="stack">
      <h2>Settings</h2>
      <Setting name="reread" text="Re-read resources" />
      <p class="hint muted">Finds changes that nothing pushed. It runs the page’s getters while DevTools is open.</p>
      {reread &&
        paused.map((uri) => (
          <Removable
            key={uri}
            text={`Except ${clip(uri)}`}
            label={`Re-read ${clip(uri)} again`}
            onRemove={() => resume(uri)}
          />
        ))}
      <Setting name="debugLines" text="Collect Edge MCP debug lines" />
      <p class="hint muted">
        Sets <code>__EDGE_MCP_DEBUG__</code> and brings the <code>[edge-mcp]</code> lines into the Timeline.
      </p>
      <WatchedSites />
    </div>
  );
}

export function Toolbar(): VNode {
  const { clearLog, recording, shownModel, view } = useStore();
  const { tools, resources } = surfaceOf(shownModel());
  const badges = {
    Tools: [<Count value={tools.length} />, ' ', <OverrideSign />],
    Resources: <Count value={resources.length} />,
    Audit: <AuditCount />,
  };
  return (
    <header class="bar toolbar">
      <h1 class="unseen">WebMCP Lens</h1>
      <Tabs label="Views" names={VIEWS} current={view.value} onChoose={(name) => (view.value = name)} badges={badges} />
      <span class="spacer" />
      <IconButton icon="clear" label="Clear" disabled={recording.value !== undefined} onClick={clearLog} />
      <Setting
        name="preserveLog"
        text="Preserve log"
        title="Keep the Timeline and the counts when the page navigates"
      />
      <RecordingButtons />
      <IconButton icon="settings" label="Settings" popovertarget="settings" />
      <Popover name="settings">
        <Settings />
      </Popover>
    </header>
  );
}
