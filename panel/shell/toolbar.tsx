import type { VNode } from 'preact';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import { IconButton } from '../components/icon.tsx';
import { Checkbox, Count, Tabs } from '../components/parts.tsx';
import { OverrideSign } from '../overrides/marks.tsx';
import { RecordingButtons } from '../recording/recording-buttons.tsx';
import { type View, VIEWS } from '../store/navigation.ts';
import { useStore } from '../store/store.ts';
import { AuditCount } from '../views/audit/marks.tsx';
import { SettingsMenu } from './settings-menu.tsx';

function Badge({ name }: { name: View }): VNode | null {
  const { shownModel } = useStore();
  const { tools, resources } = surfaceOf(shownModel());
  if (name === 'Audit') return <AuditCount />;
  if (name === 'Tools')
    return (
      <>
        <Count value={tools.length} /> <OverrideSign />
      </>
    );
  return name === 'Resources' ? <Count value={resources.length} /> : null;
}

export function Toolbar(): VNode {
  const { changeSettings, clearLog, recording, settings, view } = useStore();
  return (
    <header class="bar toolbar">
      <h1 class="unseen">WebMCP Lens</h1>
      <Tabs
        label="Views"
        names={VIEWS}
        current={view.value}
        onChoose={(name) => (view.value = name)}
        badgeOf={(name) => <Badge name={name} />}
      />
      <span class="spacer" />
      <IconButton icon="clear" label="Clear" disabled={recording.value !== undefined} onClick={clearLog} />
      <Checkbox
        checked={settings.value.preserveLog}
        onChange={(preserveLog) => changeSettings({ preserveLog })}
        title="Keep the Timeline and the counts when the page navigates"
      >
        Preserve log
      </Checkbox>
      <RecordingButtons />
      <SettingsMenu />
    </header>
  );
}
