import type { VNode } from 'preact';
import { plural } from '../../components/format.ts';
import { EmptyState } from '../../components/parts.tsx';
import { shownModel } from '../../store/log.ts';

export function ProtocolView(): VNode {
  return <EmptyState title={plural(shownModel().messages.length, 'MCP message')} />;
}
