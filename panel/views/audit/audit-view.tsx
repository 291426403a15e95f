import type { VNode } from 'preact';
import { EmptyState } from '../../components/parts.tsx';

export function AuditView(): VNode {
  return <EmptyState title="The audit has no rules yet" />;
}
