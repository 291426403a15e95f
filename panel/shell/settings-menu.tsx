import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { clip } from '../../src/common/text.ts';
import { IconButton } from '../components/icon.tsx';
import { Checkbox, Popover, Section } from '../components/parts.tsx';
import { useStore } from '../store/store.ts';

function Settings(): VNode {
  const { changeSettings, platform, settings } = useStore();
  const [origins, setOrigins] = useState<string[]>([]);
  const load = (): Promise<void> => platform.loadWatchedOrigins().then(setOrigins);
  useEffect(() => void load(), []);
  const { reread, paused, debugLines } = settings.value;
  return (
    <div class="stack">
      <h2>Settings</h2>
      <Checkbox checked={reread} onChange={(checked) => changeSettings({ reread: checked })}>
        Re-read resources
      </Checkbox>
      <p class="hint muted">Finds changes that nothing pushed. It runs the page’s getters while DevTools is open.</p>
      {reread &&
        paused.map((uri) => (
          <div key={uri} class="cluster hint">
            <span class="spacer ellipsis">Except {clip(uri)}</span>
            <IconButton
              icon="close"
              label={`Re-read ${clip(uri)} again`}
              onClick={() => changeSettings({ paused: paused.filter((other) => other !== uri) })}
            />
          </div>
        ))}
      <Checkbox checked={debugLines} onChange={(checked) => changeSettings({ debugLines: checked })}>
        Collect Edge MCP debug lines
      </Checkbox>
      <p class="hint muted">
        Sets <code>__EDGE_MCP_DEBUG__</code> and brings the <code>[edge-mcp]</code> lines into the Timeline.
      </p>
      <Section title="Watched origins">
        <p class="muted">
          Here a polyfill is caught as it installs, so nothing is missed. Loopback is always watched. An origin is added
          when this panel finds WebMCP on it.
        </p>
        {origins.map((origin) => (
          <div key={origin} class="cluster">
            <span class="spacer ellipsis">{origin}</span>
            <IconButton
              icon="close"
              label={`Stop watching ${origin}`}
              onClick={() => void platform.unwatchOrigin(origin).then(load)}
            />
          </div>
        ))}
      </Section>
    </div>
  );
}

export function SettingsMenu(): VNode {
  return (
    <>
      <IconButton icon="settings" label="Settings" popovertarget="settings" />
      <Popover name="settings">
        <Settings />
      </Popover>
    </>
  );
}
