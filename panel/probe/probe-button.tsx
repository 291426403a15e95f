// What the panel needs of a probe before there is one. The rest loads with the first.
import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { Tool } from '../../src/engine/model/types.ts';
import { Button } from '../components/button.tsx';
import { onDemand } from '../store/on-demand.ts';
import { useStore, viewState } from '../store/store.ts';
import type { ProbeState } from './probe-view.tsx';

const probeView = onDemand(() => import('./probe-view.tsx'));
const useProbeState = viewState(() => signal<ProbeState>());

/** Probes one tool, or else every read-only one. */
export function ProbeButton({ tool }: { tool?: Tool }): VNode | null {
  const store = useStore();
  const state = useProbeState();
  if (!store.isLive.value) return null;
  return (
    <Button
      text={tool ? 'Probe' : 'Probe all'}
      look="chip"
      title={`Call ${tool ? 'this tool' : 'every read-only tool'} with inputs made from its schema, to find what breaks it`}
      disabled={state.value?.stage === 'running'}
      onClick={() => void probeView.load().then(({ requestProbe }) => requestProbe(store.session, state, tool))}
    />
  );
}

export function ProbeBanner(): VNode | null {
  const state = useProbeState();
  const view = state.value && probeView();
  return view ? <view.ProbeView state={state} /> : null;
}
