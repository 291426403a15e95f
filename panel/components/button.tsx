// Icons, and the kinds of button.
import type { ButtonHTMLAttributes, ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';

const RING = 'M8 2.25a5.75 5.75 0 1 0 0 11.5 5.75 5.75 0 0 0 0-11.5z';

const PATHS = {
  clear: `${RING}M4 12l8-8`,
  import: 'M8 10.5V2.5M4.8 5.5 8 2.3l3.2 3.2M2.75 10.5v2.75h10.5V10.5',
  export: 'M8 2v8M4.8 7 8 10.2 11.2 7M2.75 10.5v2.75h10.5V10.5',
  share:
    'M5.6 7.2l4.8-2.6M5.6 8.8l4.8 2.6M4 6.25a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5zM12 2a1.75 1.75 0 1 0 0 3.5A1.75 1.75 0 0 0 12 2zM12 10.5a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5z',
  settings:
    'M2 4.5h6M11.5 4.5H14M2 11.5h2.5M8 11.5h6M9.75 2.75a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5zM6.25 9.75a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5z',
  close: 'M4 4l8 8M12 4l-8 8',
  ok: 'M3.5 8.5l3 3 6-7',
  error: `${RING}M6 6l4 4M10 6l-4 4`,
  warning: 'M8 2.5l6 10.75H2zM8 6.5v3.2M8 11.3v.2',
  info: `${RING}M8 7.5V11M8 5.2v.2`,
  running: `${RING}M8 4.75V8l2 1.5`,
  waiting: 'M6 4v8M10 4v8',
  stopped: 'M4.25 4.25h7.5v7.5h-7.5z',
  change: 'M2.5 5.5h10L10 3M13.5 10.5h-10L6 13',
  request: 'M5.5 13V3.5L3 6M10.5 3v9.5L13 10',
  read: 'M1.75 8S4 3.75 8 3.75 14.25 8 14.25 8 12 12.25 8 12.25 1.75 8 1.75 8zM8 6.75a1.25 1.25 0 1 0 0 2.5 1.25 1.25 0 0 0 0-2.5z',
  closed: 'M6 4l4 4-4 4',
  open: 'M4 6l4 4 4-4',
  added: 'M8 3.5v9M3.5 8h9',
  removed: 'M3.5 8h9',
  navigation: 'M2.5 8h10.5M9 4l4 4-4 4',
  console: 'M3.5 4.5 7 8l-3.5 3.5M8.5 11.75H13',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, tone = '' }: { name: IconName; tone?: string }): VNode {
  return (
    <svg class={`icon-glyph ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

type IconButtonProps = { icon: IconName; label: string } & ButtonHTMLAttributes<HTMLButtonElement>;

export function IconButton({ icon, label, ...attributes }: IconButtonProps): VNode {
  return (
    <button type="button" class="icon" title={label} aria-label={label} {...attributes}>
      <Icon name={icon} />
      <span class="unseen">{label}</span>
    </button>
  );
}

/** Closes, dismisses or removes what it stands beside. */
export function CloseButton({ label, onClick }: { label: string; onClick: () => unknown }): VNode {
  return <IconButton icon="close" label={label} onClick={onClick} />;
}

type ButtonProps = { text: ComponentChildren; look?: string } & Omit<
  ButtonHTMLAttributes<HTMLButtonElement>,
  'children'
>;

/** `look` is one or more of `primary`, `plain`, `link` and `chip`. */
export function Button({ text, look, ...attributes }: ButtonProps): VNode {
  return (
    <button type="button" class={look} {...attributes}>
      {text}
    </button>
  );
}

/** A click handler for which a double click counts as one. */
export function once(act: () => void): (event: MouseEvent) => void {
  return ({ detail }) => (detail > 1 ? undefined : act());
}

const CONFIRMATION_MS = 1500;

interface CopyProps {
  /** Called on the click, so large values cost nothing until then. */
  text: () => string | Promise<string>;
  label?: string;
  title?: string;
}

export function CopyButton({ text, label = 'Copy', title }: CopyProps): VNode {
  const [outcome, setOutcome] = useState<string>();
  // Not an effect, which would keep the first `text`, and with it a model that has since been cleared.
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const confirm = (words: string): void => {
    setOutcome(words);
    clearTimeout(timer.current);
    timer.current = setTimeout(setOutcome, CONFIRMATION_MS, undefined);
  };
  const copy = (): void => {
    const given = text();
    // The browser allows a copy only soon after the click, but waits for an item that was promised by then.
    const written =
      typeof given === 'string'
        ? navigator.clipboard.writeText(given)
        : navigator.clipboard.write([new ClipboardItem({ 'text/plain': given })]);
    written.then(
      () => confirm('Copied'),
      () => confirm('The browser refused to copy'),
    );
  };
  return (
    <Button text={outcome ?? label} look="plain" title={title} aria-label={label} aria-live="polite" onClick={copy} />
  );
}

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
