import { clip } from '../../../common/text.ts';
import { isError } from '../../mcp/faults.ts';
import type { Rule } from '../types.ts';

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
      const text = `${method ? `${clip(method, 80)}: ` : ''}${fault.title}. ${fault.detail ?? ''}`;
      return [{ text: text.trim(), fix: fault.fix }];
    },
  },
];
