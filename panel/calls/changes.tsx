import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Resource } from '../../src/engine/model/types.ts';
import { differencesBetween } from '../../src/engine/resources/values.ts';
import type { Snapshot } from '../../src/events/values.ts';
import { DiffView } from '../components/diff-view.tsx';

interface ChangesProps {
  resource: Resource;
  from: Snapshot | undefined;
  to: Snapshot | undefined;
}

export function Changes({ resource, from, to }: ChangesProps): VNode {
  const differences = useMemo(() => differencesBetween(resource, from, to), [from, to]);
  if (differences) return <DiffView differences={differences} />;
  const why = from && to ? 'is no longer held, or cannot be read' : 'was never read';
  return <p class="muted">One of the two values {why}, so they cannot be compared.</p>;
}
