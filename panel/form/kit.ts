import { onDemand } from '../components/on-demand.ts';

export const formKit = onDemand(async () => {
  const [kit, { ArgumentsEditor }] = await Promise.all([
    import('../store/form-kit.ts'),
    import('./arguments-editor.tsx'),
  ]);
  return { ...kit, ArgumentsEditor };
});
