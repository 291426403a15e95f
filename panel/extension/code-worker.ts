import { JOBS, type Jobs } from '../../src/engine/sources/jobs.ts';

async function answer({ data, ports: [port] }: MessageEvent<{ name: keyof Jobs; args: unknown[] }>): Promise<void> {
  try {
    port?.postMessage({ result: (await Reflect.apply(JOBS[data.name], undefined, data.args)) as unknown });
  } catch (error) {
    port?.postMessage({ error: String(error) });
  }
}

addEventListener('message', (event) => void answer(event as Parameters<typeof answer>[0]));
