import { onDemand } from '../components/on-demand.ts';

/** These need the JSON editor and the validator. */
export const overrideKit = onDemand(async () => {
  const [{ HeldCall }, { OverridePane }] = await Promise.all([
    import('./held-call.tsx'),
    import('./override-pane.tsx'),
  ]);
  return { HeldCall, OverridePane };
});
