import type { Signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from './button.tsx';

interface Titled {
  title: string;
  children?: ComponentChildren;
}

/** Says why a view is empty, and what to do next. */
export function EmptyState({ title, children, state }: Titled & { state?: string }): VNode {
  return (
    <div class="empty" data-empty={state}>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** A titled part of a detail pane. `aside` sits at the end of the title's line. */
export function Section({ title, aside, children }: Titled & { aside?: ComponentChildren }): VNode {
  return (
    <div class="section stack">
      <div class="cluster">
        <h3>{title}</h3>
        {aside}
      </div>
      {children}
    </div>
  );
}

/** Labelled facts. One with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          Boolean(value) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function FilterInput({ query, hint }: { query: Signal<string>; hint?: string }): VNode {
  return (
    <input
      type="search"
      aria-label="Filter"
      placeholder="Filter"
      title={hint}
      spellcheck={false}
      value={query.value}
      onInput={(event) => (query.value = event.currentTarget.value)}
    />
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
  title?: string;
}

export function Checkbox({ checked, onChange, children, title }: CheckboxProps): VNode {
  return (
    <label class="check" title={title}>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {children}
    </label>
  );
}

export function Toggle({ on, title, text }: { on: Signal<boolean>; title: string; text: string }): VNode {
  return (
    <Button text={text} look="chip" title={title} aria-pressed={on.value} onClick={() => (on.value = !on.value)} />
  );
}

/** Opened by a button whose `popovertarget` is `name`, which is also its class. Its content exists only while it is open. */
export function Popover({ name, children }: { name: string; children: ComponentChildren }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <div id={name} class={name} popover="auto" onBeforeToggle={({ newState }) => setOpen(newState === 'open')}>
      {isOpen && children}
    </div>
  );
}

/** Flags something about a call or a tool. `name` is its `data-mark` handle. */
export function WarningTag({ name, text = name, title }: { name: string; text?: string; title: string }): VNode {
  return (
    <span class="tag warning" data-mark={name} title={title}>
      {text}
    </span>
  );
}
