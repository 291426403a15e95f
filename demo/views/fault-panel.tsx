import type { VNode } from 'preact';
import { FAULTS, hasFault, setFault } from '../faults.ts';

export function FaultPanel(): VNode {
  return (
    <aside class="panel faults" aria-labelledby="faults-title">
      <h2 id="faults-title">Plant a fault</h2>
      <p class="muted">Turn one on, do what it says, and look in the WebMCP tab of DevTools.</p>
      <ul>
        {FAULTS.map(({ id, hint }) => (
          <li key={id}>
            <label>
              <input
                type="checkbox"
                role="switch"
                name={id}
                data-fault={id}
                checked={hasFault(id)}
                onChange={(event) => setFault(id, event.currentTarget.checked)}
              />
              <code>{id}</code> <span class="muted">{hint}</span>
            </label>
          </li>
        ))}
      </ul>
    </aside>
  );
}
