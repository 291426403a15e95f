import type { VNode } from 'preact';
import type { FormRef } from '../store/platform.ts';
import { useStore } from '../store/store.ts';
import { Button } from './button.tsx';

export function RevealForm({ form }: { form: FormRef }): VNode | null {
  const { isLive, platform } = useStore();
  if (!isLive.value || !form.document.open) return null;
  return (
    <Button text="Reveal the form in Elements" look="link source" onClick={() => void platform.revealForm(form)} />
  );
}
