import { clip, megabytes, quote } from '../../../common/text.ts';
import { VALUE_SIZE } from '../../../events/limits.ts';
import { isError } from '../../mcp/faults.ts';
import { exchangeStatus, messagesOf } from '../../mcp/status.ts';
import type { Exchange } from '../../mcp/types.ts';
import type { RulesById } from '../types.ts';

function describe({ method = 'A message', subject = '', first: { id } }: Exchange<unknown>): string {
  return `${clip(`${method} ${subject}`.trim(), 160)}, with the id ${quote(id)}.`;
}

export const MESSAGE_RULES: RulesById = {
  'message-invalid': {
    severity: 'error',
    basis: 'specification',
    title: 'An MCP message is invalid',
    reason: 'The other side may reject it, or drop it and leave a request waiting.',
    fix: 'Open the message in Protocol, which lists each of its faults.',
    message({ faults }, { method }) {
      const fault = faults.find(isError);
      if (!fault) return [];
      const text = `${method ? `${clip(method, 80)}: ` : ''}${fault.title}. ${fault.detail ?? ''}`;
      return [{ text: text.trim(), fix: fault.fix }];
    },
  },
  'request-unanswered': {
    severity: 'warning',
    basis: 'specification',
    title: 'An MCP request was never answered',
    reason: 'Its sender waits until it gives up. The other side may have exited, or lost the request.',
    fix: 'Answer every request with a result or an error. If the server exited, its standard error may say why.',
    message: (_, exchange) => (exchangeStatus(exchange) === 'pending' ? [{ text: describe(exchange) }] : []),
  },
  'message-unchecked': {
    severity: 'info',
    title: 'An MCP message was too large to check',
    reason: `A message of over ${megabytes(VALUE_SIZE)} is not kept, and clients close the connection at 10 MB.`,
    fix: 'Send less at once. Page a long list with nextCursor.',
    message: (_, exchange) =>
      messagesOf(exchange).some(({ partial }) => partial) ? [{ text: describe(exchange) }] : [],
  },
};
