import type { VNode } from 'preact';
import { wasRefused } from '../../src/engine/calls/results.ts';
import type { CallRow, CallStatus } from '../../src/engine/model/types.ts';
import { Icon, type IconName } from '../components/icon.tsx';
import { WarningTag } from '../components/parts.tsx';

export const STATUS_LOOKS: Record<CallStatus, { icon: IconName; tone: string; meaning: string }> = {
  running: { icon: 'running', tone: 'muted', meaning: 'Started, not settled' },
  waiting: {
    icon: 'waiting',
    tone: 'warning',
    meaning: 'The form is filled in, and waits for the person to submit it',
  },
  ok: { icon: 'ok', tone: 'ok', meaning: 'Returned normally' },
  'tool-error': { icon: 'error', tone: 'error', meaning: 'Returned a result with isError: true' },
  threw: { icon: 'error', tone: 'error', meaning: 'Threw, rejected, or could not be delivered' },
  cancelled: { icon: 'stopped', tone: 'muted', meaning: 'The caller aborted it' },
  interrupted: { icon: 'stopped', tone: 'warning', meaning: 'Its document went away first' },
};

export function CallStatusLabel({ status }: { status: CallStatus }): VNode {
  const { icon, tone, meaning } = STATUS_LOOKS[status];
  return (
    <b class={tone} title={meaning} data-outcome={status}>
      <Icon name={icon} /> {status}
    </b>
  );
}

export function RefusalMark({ row }: { row: CallRow }): VNode | null {
  if (!wasRefused(row)) return null;
  return <WarningTag name="refused" title="It returned normally, but its result reads as a refusal" />;
}
