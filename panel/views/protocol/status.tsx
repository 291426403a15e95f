import type { VNode } from 'preact';
import { meaningOfCode } from '../../../src/engine/mcp/codes.ts';
import type { Status } from '../../../src/engine/mcp/status.ts';
import type { Message } from '../../../src/engine/mcp/types.ts';
import type { IconName } from '../../components/icon.tsx';

export const STATUSES: Record<Status, { label: string; icon: IconName; tone: string; meaning: string }> = {
  ok: { label: 'ok', icon: 'ok', tone: 'ok', meaning: 'It follows the protocol, and reports no error.' },
  'tool-error': {
    label: 'tool error',
    icon: 'warning',
    tone: 'warning',
    meaning: 'The protocol worked. The tool reported a failure with isError, which the model can read and act on.',
  },
  'protocol-error': {
    label: 'protocol error',
    icon: 'error',
    tone: 'error',
    meaning: 'The request failed with a JSON-RPC error, so there is no result.',
  },
  invalid: {
    label: 'invalid',
    icon: 'close',
    tone: 'error',
    meaning: 'It breaks the protocol, so the other side may drop it or misread it.',
  },
  'input-required': {
    label: 'input required',
    icon: 'waiting',
    tone: 'muted',
    meaning: 'The server needs more. The client answers by sending the request again, under a new id.',
  },
  cancelled: { label: 'cancelled', icon: 'stopped', tone: 'muted', meaning: 'It was withdrawn before any answer.' },
  pending: { label: 'no answer yet', icon: 'waiting', tone: 'warning', meaning: 'No response has this id so far.' },
  unanswered: {
    label: 'unanswered',
    icon: 'stopped',
    tone: 'error',
    meaning: 'Its page or its HTTP response ended with no answer.',
  },
  listening: { label: 'listening', icon: 'running', tone: 'muted', meaning: 'A subscription stays open by design.' },
  stray: { label: 'stray', icon: 'warning', tone: 'warning', meaning: 'It answers no request that was seen.' },
  unchecked: {
    label: 'not checked',
    icon: 'info',
    tone: 'muted',
    meaning: 'Its response was not captured whole, so what it said is not known.',
  },
  notification: { label: 'notification', icon: 'info', tone: 'muted', meaning: 'It expects no answer.' },
};

export function StatusTag({ status }: { status: Status }): VNode {
  const { label, tone, meaning } = STATUSES[status];
  return (
    <span class={`tag ${tone} status-${status}`} title={meaning}>
      {label}
    </span>
  );
}

export function ProtocolError({ error }: { error: NonNullable<Message<unknown>['error']> }): VNode {
  const { name, explanation } = meaningOfCode(error.code);
  return (
    <div class="notice error" data-testid="protocol-error">
      <p>
        <b>
          {error.code} {name}.
        </b>{' '}
        {explanation}
      </p>
      <pre>{error.message}</pre>
    </div>
  );
}
