import type { VNode } from 'preact';
import { ACTIVITY_SLOTS, activityOf } from '../../../src/engine/resources/activity.ts';
import type { ResourceLog } from '../../../src/engine/model/types.ts';
import { plural } from '../../../src/common/format.ts';

const PITCH = 3;
const HEIGHT = 13;

/** Every strip ends at the same moment, so one action's marks line up down the list. */
export function ActivityStrip({ log, end }: { log: ResourceLog; end: number }): VNode {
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
