import type { VNode } from 'preact';
import { plural } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import { Button, useFilePicker } from '../../components/button.tsx';
import { IconButton } from '../../components/icon.tsx';
import { useStore } from '../../store/store.ts';

export function CompareButton(): VNode {
  const { compareWith, recording } = useStore();
  const [picker, pick] = useFilePicker(compareWith, 'baseline-file');
  return (
    <>
      {picker}
      <Button
        text="Compare…"
        look="plain"
        title="Compare the tools and resources with a baseline’s file or a recording"
        disabled={recording.value?.header.shared}
        onClick={pick}
      />
    </>
  );
}

/** Says what the page is being compared with, or why a file could not be used. */
export function BaselineBar(): VNode {
  const { baseline, baselineProblem, comparison } = useStore();
  const { page, findings = [] } = comparison.value ?? {};
  const changes = findings.reduce((sum, { count }) => sum + count, 0);
  return (
    <>
      {baselineProblem.value && (
        <div class="banner failure" role="alert" data-banner="baseline-problem">
          <p>{baselineProblem.value}</p>
          <IconButton icon="close" label="Dismiss" onClick={() => (baselineProblem.value = undefined)} />
        </div>
      )}
      {baseline.value && (
        <div class="bar baseline-bar" data-testid="baseline">
          <span class="muted spacer ellipsis" role="status">
            {page === undefined ? (
              'This page is not in'
            ) : (
              <>
                {changes > 0 ? plural(changes, 'change') : 'No change'} since <code>{clip(page, 60)}</code> in
              </>
            )}{' '}
            {baseline.value.name}
          </span>
          <IconButton icon="close" label="Stop comparing" onClick={() => (baseline.value = undefined)} />
        </div>
      )}
    </>
  );
}
