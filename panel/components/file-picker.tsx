import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';

/** A hidden file input to draw, and the function that opens it. */
export function useFilePicker(onChoose: (file: File) => Promise<void>, testId?: string): [VNode, () => void] {
  const picker = useRef<HTMLInputElement>(null);
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const file = input.files?.[0];
    // Otherwise choosing the same file again would not count as a change.
    input.value = '';
    if (file) void onChoose(file);
  };
  return [
    <input ref={picker} type="file" hidden data-testid={testId} onChange={onChange} />,
    () => picker.current?.click(),
  ];
}
