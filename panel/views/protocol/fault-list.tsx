import type { ComponentChildren, VNode } from 'preact';
import type { Fault } from '../../../src/engine/mcp/types.ts';
import { Icon } from '../../components/icon.tsx';

interface Props<Item extends Fault> {
  faults: readonly Item[];
  /** Says where a fault is. */
  placeOf: (fault: Item) => ComponentChildren;
}

export function FaultList<Item extends Fault>({ faults, placeOf }: Props<Item>): VNode {
  return (
    <ul class="faults stack">
      {faults.map((fault, index) => (
        <li key={index} data-fault={fault.rule}>
          <Icon name={fault.severity} tone={fault.severity} />
          <div>
            <p>
              <span class="unseen">{fault.severity}: </span>
              <b>{fault.title}.</b> {placeOf(fault)}
            </p>
            {fault.detail && <p class="code muted">{fault.detail}</p>}
            <p>{fault.fix}</p>
          </div>
        </li>
      ))}
    </ul>
  );
}
