import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import * as v from 'valibot';
import browser from 'webextension-polyfill';
import { clip } from '../../src/common/text.ts';
import type { ExtensionMessage } from '../../src/events/channel.ts';
import { WATCHED_KEY, watchedOrigins } from '../../src/events/watched-origins.ts';
import { IconButton } from '../components/icon.tsx';
import { Checkbox, Section } from '../components/parts.tsx';
import { changeSettings, settings } from '../store/log.ts';

const isOpen = signal(false);
const origins = signal<string[]>([]);

async function loadOrigins(): Promise<void> {
  const stored = v.safeParse(watchedOrigins, (await browser.storage.local.get(WATCHED_KEY))[WATCHED_KEY]);
  origins.value = stored.success ? stored.output.origins : [];
}

async function unwatch(origin: string): Promise<void> {
  await browser.runtime.sendMessage({ type: 'unwatch', origin } satisfies ExtensionMessage);
  await loadOrigins();
}

function Settings(): VNode {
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
        {origins.value.map((origin) => (
          <div key={origin} class="cluster">
            <span class="spacer ellipsis">{origin}</span>
            <IconButton icon="close" label={`Stop watching ${origin}`} onClick={() => void unwatch(origin)} />
          </div>
        ))}
      </Section>
    </div>
  );
}

export function SettingsMenu(): VNode {
  const onBeforeToggle = ({ newState }: ToggleEvent): void => {
    isOpen.value = newState === 'open';
    if (isOpen.value) void loadOrigins();
  };
  return (
    <>
      <IconButton icon="settings" label="Settings" popovertarget="settings" />
      <div id="settings" class="settings" popover="auto" onBeforeToggle={onBeforeToggle}>
        {isOpen.value && <Settings />}
      </div>
    </>
  );
}
