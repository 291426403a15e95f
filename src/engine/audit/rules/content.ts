import { clip } from '../../../common/text.ts';
import { isEnvelope } from '../../calls/results.ts';
import { toolResultFaults } from '../../mcp/rules/content.ts';
import { isWhole, valueOf } from '../../model/snapshots.ts';
import type { Rule } from '../types.ts';

/** Far above the limit for schemas, since a result with an image is large and still quick to check. */
const CHECKED_CONTENT = 2 * 1024 * 1024;

export const CONTENT_RULES: Rule[] = [
  {
    id: 'content-invalid',
    severity: 'error',
    basis: 'specification',
    title: 'A result is not valid MCP content',
    reason: 'An MCP client refuses the result or misreads it, after the tool has done its work.',
    fix: 'Correct the member that the evidence names.',
    call({ output }) {
      const json = output && isWhole(output) && output.json.length <= CHECKED_CONTENT ? output.json : '';
      const result = json.includes('"content":') ? valueOf(output) : undefined;
      const faults = isEnvelope(result) ? toolResultFaults(result) : [];
      const listed = faults.slice(0, 3);
      const text = listed.map(({ title, detail = '' }) => `${title}. ${clip(detail, 200)}`.trim()).join(' ');
      return text ? [{ text, fix: [...new Set(listed.map(({ fix }) => fix))].join(' ') }] : [];
    },
  },
];
