import { isError } from '../../mcp/faults.ts';
import type { Rule } from '../types.ts';
import { shorten } from '../wording.ts';

export const MESSAGE_RULES: Rule[] = [
  {
    id: 'message-invalid',
    severity: 'error',
    basis: 'specification',
    title: 'An MCP message is invalid',
    reason: 'The other side may reject it, or drop it and leave a request waiting.',
    fix: 'Open the message in Protocol, which lists each of its faults.',
    message({ faults }, { method }) {
      const fault = faults.find(isError);
      if (!fault) return [];
      const text = `${method ? `${shorten(method, 80)}: ` : ''}${fault.title}. ${fault.detail ?? ''}`;
      return [{ text: text.trim(), fix: fault.fix }];
    },
  },
];
