import type { VNode } from 'preact';
import { clip } from '../../../src/common/text.ts';
import type { Action } from '../../../src/engine/model/types.ts';
import { Button } from '../../components/button.tsx';
import { useLiveStore } from '../../store/store.ts';

/** A call or a navigation links to its row. A gesture has none. */
export function Cause({ action }: { action: Action | undefined }): VNode {
  const { showRow } = useLiveStore();
  const row = action?.row;
  if (!row) return <span>{clip(action?.label ?? 'background')}</span>;
  return <Button text={clip(action.label)} look="link" title="Show in the Timeline" onClick={() => showRow(row)} />;
}
