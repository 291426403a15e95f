import type { VNode } from 'preact';
import { clip } from '../../../src/common/text.ts';
import { describeAction } from '../../../src/engine/model/actions.ts';
import type { Action, Link } from '../../../src/engine/model/types.ts';
import { LinkTag } from '../../calls/step.tsx';
import { Button } from '../../components/button.tsx';
import { useStore } from '../../store/store.ts';

/** A call or a navigation links to its row. A gesture has none. */
export function Cause({ action, link }: { action: Action | undefined; link?: Link }): VNode {
  const { showRow } = useStore();
  const row = action?.row;
  if (!row) return <span>{clip(action?.label ?? 'background')}</span>;
  return (
    <>
      <Button
        text={clip(describeAction(action))}
        look="link"
        title="Show in the Timeline"
        onClick={() => showRow(row)}
      />
      {link && row.kind === 'call' && (
        <>
          {' '}
          <LinkTag link={link} />
        </>
      )}
    </>
  );
}
