import type { VNode } from 'preact';
import { formatNumber, plural } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import type { Action, Resource, ResourceLog } from '../../../src/engine/model/types.ts';
import { RESOURCE_FINDINGS } from '../../../src/engine/resources/finding-guide.ts';
import { findingsOn } from '../../../src/engine/resources/findings.ts';
import { ACTIVITY_SLOTS, activityOf, pushesIn } from '../../../src/engine/resources/push-summary.ts';
import { historyLine, PushTag } from '../../calls/resource-changes.tsx';
import { Icon } from '../../components/icon.tsx';
import { FrameTag } from '../../components/parts.tsx';
import { useStore } from '../../store/store.ts';
import { findingIdsOf } from './finding-notes.tsx';

const PITCH = 3;
const HEIGHT = 13;

/** Every strip ends at the same moment, so one action's marks line up down the list. */
function ActivityStrip({ log, end }: { log: ResourceLog; end: number }): VNode {
  const slots = activityOf(log, end);
  const pushes = slots.reduce((sum, slot) => sum + slot.pushes, 0);
  const label = `${plural(pushes, 'push', 'pushes')} in the minute up to the latest event`;
  return (
    <svg class="activity" width={ACTIVITY_SLOTS * PITCH} height={HEIGHT} role="img" aria-label={label}>
      <title>{label}</title>
      {slots.map((slot) => {
        const weight = slot.pushes || Number(slot.fault !== undefined);
        const height = Math.min(weight > 0 ? 6 + Math.round(2 * Math.log2(weight)) : 3, HEIGHT - 1);
        const tone = slot.fault ?? (slot.pushes > 0 ? 'pushed' : 'muted');
        const x = slot.index * PITCH;
        return <rect key={slot.index} class={tone} x={x} y={HEIGHT - 1 - height} width={PITCH - 1} height={height} />;
      })}
    </svg>
  );
}

const SUMMED_STEPS = 3;

function FaultMark({ resource }: { resource: Resource }): VNode {
  const { settings } = useStore();
  const faults = findingIdsOf(resource.log, settings.value)
    .filter((id) => findingsOn(resource.log, id)[0]?.severity === undefined)
    .map((id) => RESOURCE_FINDINGS[id])
    .filter(({ severity }) => severity !== 'info');
  const [gravest] = faults;
  if (!gravest) return <span class="fault-mark" />;
  return (
    <span class="fault-mark" data-testid="findings" title={faults.map(({ title }) => title).join('\n')}>
      <Icon name={gravest.severity} tone={gravest.severity} />
      <span class="unseen">{plural(faults.length, 'finding')}</span>
    </span>
  );
}

/** What has changed since the latest action began. An older change would pass for that action's. */
function latestChangesOf(resource: Resource, action: Action | undefined): string | undefined {
  const { error, current, log } = resource;
  if (error) return historyLine(error);
  if (current?.kind !== 'change' || (!log.ticking && current.time < (action?.time ?? 0))) return undefined;
  const steps = action ? [...new Set([...(action.effects?.get(log)?.rows ?? []), ...pushesIn(action, resource)])] : [];
  const isOneOfFew = steps.length <= SUMMED_STEPS && steps.includes(current);
  return (isOneOfFew ? steps.filter((row) => row.kind === 'change' && row.value) : [current])
    .map(historyLine)
    .join('; ');
}

interface Props {
  resource: Resource;
  isRegistered: boolean;
  /** The latest action. */
  action: Action | undefined;
  /** When the log's latest event was. */
  end: number;
}

export function ResourceLine({ resource, isRegistered, action, end }: Props): VNode {
  useStore();
  const { uri, name = uri, document, template, log } = resource;
  return (
    <>
      <span class={`name uri ellipsis ${isRegistered ? '' : 'muted'}`} title={clip(uri)}>
        {clip(uri)}
      </span>
      <FaultMark resource={resource} />
      <FrameTag document={document} />
      <span class="summary ellipsis">{clip(latestChangesOf(resource, action) ?? (name === uri ? '' : name))}</span>
      {!isRegistered && <span class="tag">removed</span>}
      {isRegistered && template && <span class="tag quiet">template</span>}
      {isRegistered && !template && action && <PushTag action={action} resource={resource} />}
      <ActivityStrip log={log} end={end} />
      <span class="figure changes-count" title={plural(log.changes, 'change')}>
        {!template && formatNumber(log.changes)}
      </span>
    </>
  );
}
